#include "run/check/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel/image_traits.hpp"
#include "core/kernel/words.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/kernels.hpp"
#include "run/check/in_use.hpp"

namespace bootsift {
namespace {

bool is_unsigned(const std::string& image) {
  constexpr std::size_t header_size = 4096;
  return is_readable(image) && has_efi_signature(read_part(image, 0, header_size)) == false;
}

}  // namespace

void inspect_signature(const Machine& machine, Method method, const std::vector<MenuEntry>& menu,
                       const Kernel& kernel, Findings& findings) {
  // These two may not ask the firmware, and say so themselves if they cannot load a kernel.
  if (is_among(method, {Method::kexec, Method::command}) || !has_secure_boot(machine) ||
      !is_unsigned(kernel.image)) {
    return;
  }
  // A GRUB that boots an unsigned home checks nothing. Elsewhere, home's own hash may be what is enrolled.
  const MenuEntry* const home = default_of(menu);
  const bool by_grub = is_among(method, {Method::grub, Method::bls, Method::grub_default});
  if (home == nullptr || !(home->image == kernel.image || (by_grub && is_unsigned(home->image)))) {
    findings.refusals.push_back(
        fmt::format("Secure Boot is on, and would reject {}, which is not signed. Sign it with an enrolled "
                    "key, or turn Secure Boot off.",
                    kernel.image));
  }
}

void inspect_deployment(const Machine& machine, const RunSpec& spec, std::vector<MenuEntry> menu,
                        const Kernel& kernel, Findings& findings) {
  const auto running = last_value(spec.home.line, "ostree");
  if (!running) {
    return;
  }
  if (machine.has("/run/ostree/staged-deployment")) {
    add_once(findings.refusals,
             "an ostree update is staged, and the first reboot would switch to it. Reboot before the run.");
  }
  std::erase_if(menu, [&](const MenuEntry& entry) { return entry.image != kernel.image; });
  const auto is_ours = [&](const MenuEntry& entry) {
    return last_value(entry.options, "ostree").value_or(*running) == running;
  };
  if (!menu.empty() && std::ranges::none_of(menu, is_ours)) {
    findings.refusals.push_back(fmt::format(
        "kernel {} belongs to another ostree deployment, which has its modules, and other programs too. Name "
        "that kernel's package in the plan instead.",
        kernel.release));
  }
}

void inspect_modules(const Machine& machine, const std::string& release, Findings& findings) {
  if (release != machine.release()) {
    inspect_modules_among(machine, release,
                          machine.fact("/lib/modules/" + release + "/modules.dep").value_or(""), findings);
  }
}

void inspect_modules_among(const Machine& machine, const std::string& release, const std::string& paths,
                           Findings& findings) {
  const std::string known = replace_all(paths, "-", "_");
  Strings lacking;
  for (const auto& name : out_of_tree_modules(machine)) {
    // Debian installs NVIDIA's modules under longer names.
    if (!contains(known, "/" + name + ".ko") &&
        !contains(known, "/" + replace_all(name, "nvidia", "nvidia_current") + ".ko")) {
      lacking.push_back(name);
    }
  }
  if (!lacking.empty()) {
    add_once(findings.warnings,
             fmt::format("kernel {} lacks the out-of-tree modules {}, which are loaded now. Build them "
                         "for it, as with `dkms autoinstall -k`",
                         release, join(lacking, ", ")));
  }
}

}  // namespace bootsift
