#include "run/check/encryption.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel/words.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/process.hpp"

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
      const bool has_uuid = parts.size() > 3 && parts[1] != "PLAIN";
      const std::string name = join({parts.begin() + (has_uuid ? 3 : 2), parts.end()}, "-");
      const auto known = std::ranges::find_if(disks, [&](const EncryptedDisk& disk) {
        return is_one_of(name, split(disk.name, "=:")) ||
               (has_uuid && contains(replace_all(disk.device, "-", ""), parts[2]));
      });
      if (known != disks.end()) {
        known->is_in_use = true;
      } else {
        disks.push_back({name, device, "", options_in_header(machine, device), true});
      }
    }
  }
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

}  // namespace bootsift
