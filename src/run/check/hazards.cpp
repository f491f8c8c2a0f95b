#include "run/check/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel/image_traits.hpp"
#include "core/kernel/words.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/process.hpp"
#include "run/check/in_use.hpp"

namespace bootsift {
namespace {

struct EncryptedDisk {
  std::string name;
  std::string device;
  std::string key;
  std::string options;
  bool is_in_use = false;
};

std::vector<EncryptedDisk> declared_disks(const Machine& machine) {
  std::vector<EncryptedDisk> disks;
  for (const char* const file : {"/etc/crypttab", "/etc/crypttab.initramfs"}) {
    for (const auto& line : split(machine.fact(file).value_or(""), "\n")) {
      if (Strings fields = split(line); fields.size() >= 2 && !fields[0].starts_with('#')) {
        fields.resize(4);
        disks.push_back({fields[0], fields[1], fields[2], fields[3]});
      }
    }
  }
  const Words line = parse_words(machine.command_line());
  const auto value = [&](const char* name) { return last_value(line, name).value_or(""); };
  const std::string key = value("cryptkey") + value("rd.luks.key") + value("luks.key") + value("root_key");
  for (const auto& word : kernel_words(line)) {
    const std::string named = word_value(word).value_or("");
    const Strings parts = split(replace_all(named, "luks-", ""), "=:");
    const auto is_same = [&](const EncryptedDisk& disk) {
      return is_one_of(replace_all(disk.name, "luks-", ""), parts) ||
             is_one_of(word_value(disk.device).value_or(disk.device), parts);
    };
    if (is_one_of(word_name(word),
                  split("cryptdevice cryptroot crypt_root luks.name luks.uuid rd.luks.name rd.luks.uuid")) &&
        std::ranges::none_of(disks, is_same)) {
      disks.push_back({named, named, key, value("rd.luks.options") + value("luks.options")});
    }
  }
  return disks;
}

/// The LUKS header may name a TPM that unlocks the disk with no word of it anywhere else.
std::string options_in_header(const Machine& machine, const std::string& device) {
  const Strings below = machine.list("/sys/class/block/" + device + "/slaves");
  if (!machine.is_real() || below.empty() || !find_program("cryptsetup")) {
    return "";
  }
  const Outcome header = run(tool({"cryptsetup", "luksDump", "/dev/" + below.front()}));
  return contains(header.output, "systemd-tpm2") ? "tpm2-device=auto" : "";
}

/// What the system is running on has been unlocked, whatever the files say: systemd finds a root by its
/// partition's type alone.
void add_disks_in_use(const Machine& machine, std::vector<EncryptedDisk>& disks) {
  for (const char* const directory : {"/", "/usr", "/var"}) {
    const Mount mount = mount_of(machine, machine.path(directory)).value_or(Mount{});
    for (const auto& device : device_stack(machine, mount.device)) {
      // CRYPT-LUKS2-uuid-name, or CRYPT-PLAIN-name. Verity and integrity devices need no key.
      const std::string id = machine.fact("/sys/class/block/" + device + "/dm/uuid").value_or("");
      const Strings parts = split(id, "-");
      if (parts.size() < 3 || parts[0] != "CRYPT" || is_one_of(parts[1], {"VERITY", "INTEGRITY", "SUBDEV"})) {
        continue;
      }
      const std::string name =
          join({parts.begin() + (parts.size() > 3 && parts[1] != "PLAIN" ? 3 : 2), parts.end()}, "-");
      const auto known = std::ranges::find_if(disks, [&](const EncryptedDisk& disk) {
        return is_one_of(name, split(disk.name, "=:")) ||
               contains(replace_all(disk.device, "-", ""), parts[2]);
      });
      if (known != disks.end()) {
        known->is_in_use = true;
      } else {
        disks.push_back({name, device, "", options_in_header(machine, device), true});
      }
    }
  }
}

bool is_unsigned(const std::string& image) {
  constexpr std::size_t header_size = 4096;
  return is_readable(image) && has_efi_signature(read_part(image, 0, header_size)) == false;
}

}  // namespace

void inspect_encryption(const Machine& machine, Findings& findings) {
  std::vector<EncryptedDisk> disks = declared_disks(machine);
  add_disks_in_use(machine, disks);
  for (const auto& [name, device, key, options, is_in_use] : disks) {
    const Strings settings = split(options, ",");
    const bool has_key = !is_one_of(key, {"", "none", "-"}) ||
                         machine.has("/etc/cryptsetup-keys.d/" + name + ".key") ||
                         (contains(options, "keyscript=") && !contains(options, "decrypt_keyctl"));
    if (!is_in_use && (is_one_of("noauto", settings) || is_one_of("nofail", settings))) {
      continue;
    }
    const bool by_tpm = contains(options, "tpm2-device") || (!has_key && machine.has("/usr/bin/clevis"));
    if (by_tpm && !contains(options, "tpm2-pin=yes")) {
      findings.warnings.push_back(fmt::format(
          "the disk {} may be unlocked by the TPM. If its key is bound to the kernel or the command line "
          "(PCR 4, 8, 9, 11 or 12), every trial will ask for the passphrase",
          name));
    } else if (!has_key || contains(options, "decrypt_keyctl")) {
      findings.waits_for_person.push_back(
          fmt::format("the disk {} asks for a passphrase at boot. Give it a key file", name));
    }
  }
}

void inspect_signature(const Machine& machine, Method method, const Kernel& kernel, Findings& findings) {
  // These two may not ask the firmware, and say so themselves if they cannot load a kernel.
  if (is_among(method, {Method::kexec, Method::command}) || !has_secure_boot(machine) ||
      !is_unsigned(kernel.image)) {
    return;
  }
  // A GRUB that boots an unsigned home checks nothing. Elsewhere, home's own hash may be what is enrolled.
  const auto entries = readable_entries(machine, method);
  const MenuEntry* const home = default_of(entries);
  const bool by_grub = is_among(method, {Method::grub, Method::bls, Method::grub_default});
  if (home == nullptr || !(home->image == kernel.image || (by_grub && is_unsigned(home->image)))) {
    findings.refusals.push_back(
        fmt::format("Secure Boot is on, and would reject {}, which is not signed. Sign it with an enrolled "
                    "key, or turn Secure Boot off.",
                    kernel.image));
  }
}

void inspect_deployment(const Machine& machine, const RunSpec& spec, const Kernel& kernel,
                        Findings& findings) {
  const auto running = last_value(spec.home.line, "ostree");
  if (!running) {
    return;
  }
  if (machine.has("/run/ostree/staged-deployment")) {
    add_once(findings.refusals,
             "an ostree update is staged, and the first reboot would switch to it. Reboot before the run.");
  }
  auto entries = readable_entries(machine, spec.method);
  std::erase_if(entries, [&](const MenuEntry& entry) { return entry.image != kernel.image; });
  const auto is_ours = [&](const MenuEntry& entry) {
    return last_value(entry.options, "ostree").value_or(*running) == running;
  };
  if (!entries.empty() && std::ranges::none_of(entries, is_ours)) {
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
