#include "boot/loader.hpp"

#include <fmt/format.h>

#include "boot/command_loader.hpp"
#include "boot/detect.hpp"
#include "boot/grub_default_loader.hpp"
#include "boot/grub_loader.hpp"
#include "boot/install_guard.hpp"
#include "boot/kernels.hpp"
#include "boot/kexec_loader.hpp"
#include "boot/systemd_boot_loader.hpp"
#include "system/error.hpp"
#include "system/mounts.hpp"

namespace bootsift {
namespace {

std::unique_ptr<Loader> make_bare_loader(const Machine& machine, const BootSettings& settings,
                                         const Origin& origin) {
  if (settings.method == "command") {
    return make_command_loader(settings, origin);
  }
  if (settings.method == "kexec") {
    return make_kexec_loader(machine);
  }
  if (settings.method == "systemd-boot") {
    return make_systemd_boot_loader(machine);
  }
  return settings.method == "grub-default" ? make_grub_default_loader(machine)
                                           : make_grub_loader(machine, settings);
}

}  // namespace

std::unique_ptr<Loader> make_loader(const Machine& machine, BootSettings settings, const Origin& origin) {
  if (settings.method == "auto") {
    settings.method = detect_loader(machine).method;
  }
  return with_install_guard(machine, make_bare_loader(machine, settings, origin));
}

void inspect_length(const BootRequest& request, std::size_t added, Findings& findings) {
  constexpr std::size_t usual_limit = 2047;
  const std::size_t limit = read_image_header(request.kernel.image).line_limit.value_or(usual_limit);
  if (const std::size_t length = added + format_words(request.line).size(); length > limit) {
    add_once(
        findings.refusals,
        fmt::format("a command line would be {} bytes long, over the kernel's limit of {}, and would lose "
                    "its last words. Shorten the flags, or drop inherited words with [matrix] remove.",
                    length, limit));
  }
}

void refuse_unified_image(const Kernel& kernel, Findings& findings) {
  if (read_image_header(kernel.image).is_unified) {
    add_once(findings.refusals,
             fmt::format(
                 "{} is a unified kernel image, whose command line only systemd-boot can set. Name a plain "
                 "kernel and its initrd in a [[config]].",
                 kernel.image));
  }
}

void require_writable(const Machine& machine, const fs::path& path, Findings& findings) {
  const auto mount = mount_of(machine, machine.path(path));
  if (mount && is_one_of("ro", mount->options)) {
    add_once(
        findings.refusals,
        fmt::format("{0} is mounted read-only. Run `mount -o remount,rw {0}`, and make it so in /etc/fstab.",
                    mount->directory.string()));
  }
}

void throw_first_refusal(const Findings& findings) {
  if (!findings.refusals.empty()) {
    throw Error("{}", findings.refusals.front());
  }
}

}  // namespace bootsift
