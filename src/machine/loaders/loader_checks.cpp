#include "machine/loaders/loader_checks.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/image_file.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {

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
    add_once(findings.refusals, fmt::format("{} is a unified kernel image, whose command line only "
                                            "systemd-boot and efi can set. Name a plain "
                                            "kernel and its initrd in a [[config]].",
                                            kernel.image));
  }
}

void inspect_efi_stub(const Machine& machine, const Kernel& kernel, std::string_view starter,
                      Findings& findings) {
  const ImageHeader header = read_image_header(kernel.image);
  if (header.is_efi_program == false) {
    add_once(findings.refusals,
             fmt::format("{} has no EFI stub, so {} cannot start it. Build it with CONFIG_EFI_STUB=y.",
                         kernel.image, starter));
  }
  if (header.built_in_line && has_secure_boot(machine)) {
    add_once(findings.refusals,
             fmt::format("{} is a unified kernel image with a command line of its own, which nothing can "
                         "replace under Secure Boot. Build it without one, or turn Secure Boot off.",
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

void require_fit(const Loader& loader, const std::optional<BootRequest>& request) {
  Findings findings;
  loader.inspect(findings);
  if (request) {
    loader.inspect(*request, findings);
  }
  if (!findings.refusals.empty()) {
    throw Error("{}", findings.refusals.front());
  }
}

}  // namespace bootsift
