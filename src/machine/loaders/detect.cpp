#include "machine/loaders/detect.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/grub/grub_setup.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"
#include "machine/loaders/tryboot_loader.hpp"

namespace bootsift {
namespace {

constexpr std::string_view other_methods =
    R"(Set [boot] method = "kexec", or "command" and say how to arm this machine.)";

Detection grub_or_bls(const Machine& machine, const fs::path& directory, const std::string& reason) {
  const bool uses_bls = read_grub_setup(machine, directory).uses_bls;
  return {uses_bls ? Method::bls : Method::grub,
          fmt::format("{}; its menu is {}/grub.cfg{}", reason, directory.string(),
                      uses_bls ? ", which calls blscfg" : "")};
}

/// An entry that was made under GRUB can keep GRUB's word.
bool is_from_systemd_boot_entry(const Machine& machine, const std::string& word) {
  return std::ranges::any_of(read_systemd_boot_menu(machine).entries,
                             [&](const MenuEntry& entry) { return is_one_of(word, entry.options); });
}

bool is_refind_installed(const Machine& machine) {
  return std::ranges::any_of(boot_partitions(machine), [&](const fs::path& partition) {
    return machine.has(partition / "EFI/refind") || machine.has(partition / "EFI/BOOT/refind.conf");
  });
}

}  // namespace

Detection detect_loader(const Machine& machine) {
  return detect_loader(machine, find_grub_directory(machine));
}

Detection detect_loader(const Machine& machine, const std::optional<fs::path>& grub) {
  const std::string stated = loader_variable(machine, "LoaderInfo");
  const std::string by_variable = fmt::format("the EFI variable LoaderInfo says '{}'", stated);
  const Words line = parse_words(machine.command_line());
  const std::string first = line.empty() ? "" : line.front();
  const bool says_systemd_boot = stated.starts_with("systemd-boot");
  const bool has_firmware_menu = !firmware_variable(machine, "BootOrder").empty();

  if (machine.has("/sys/firmware/opal")) {
    throw Error(
        "petitboot boots this machine. It reads grub.cfg, but settles on its default before a trial could be "
        "chosen. {}",
        other_methods);
  }
  if (stated.starts_with("GRUB") && grub) {
    return grub_or_bls(machine, *grub, by_variable);
  }
  if (stated.starts_with("GRUB")) {
    return {Method::efi,
            by_variable + ", but there is no grub.cfg to add a trial to, as with openSUSE's grub2-bls"};
  }
  if (!stated.empty() && !says_systemd_boot) {
    return {Method::efi, by_variable + ", whose menu bootsift does not know"};
  }
  if (grub && first.starts_with("BOOT_IMAGE=") &&
      (!says_systemd_boot || !is_from_systemd_boot_entry(machine, first))) {
    return grub_or_bls(machine, *grub, "the command line begins with GRUB's BOOT_IMAGE=");
  }
  if (says_systemd_boot) {
    return {Method::systemd_boot, by_variable};
  }
  // A kernel's built-in line comes before GRUB's word, and under Xen GRUB has another.
  const bool may_be_grub = grub && (last_value(line, "BOOT_IMAGE") || first == "placeholder");
  if (!may_be_grub && (has_firmware_menu || is_refind_installed(machine))) {
    return {Method::efi, "this boot came through UEFI, and shows no sign of GRUB or systemd-boot"};
  }
  if (const auto firmware = find_pi_firmware(machine)) {
    return {Method::tryboot, fmt::format("this is a Raspberry Pi, with {}/config.txt", firmware->string())};
  }
  const auto installed = find_systemd_boot(machine);
  if (installed && grub && !first.starts_with("initrd=\\")) {
    throw Error(
        "both GRUB ({}) and systemd-boot ({}) are installed, and this boot does not show which one started "
        "it. Set [boot] method to \"grub\" or \"systemd-boot\".",
        grub->string(), installed->string());
  }
  if (installed) {
    return {Method::systemd_boot,
            installed->string() + (grub ? " is there, and the command line begins with initrd=\\"
                                        : " is there, and no grub.cfg is")};
  }
  if (grub) {
    return grub_or_bls(machine, *grub,
                       "no other loader is installed, though this boot shows no sign of GRUB");
  }
  throw Error(
      "found no boot loader to use: there is no grub.cfg in /boot/grub, /boot/grub2 or on the ESP, and no "
      "sign of systemd-boot. Mount /boot and the ESP, if they are not. {}",
      other_methods);
}

}  // namespace bootsift
