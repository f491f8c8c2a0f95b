#include "run/check/hazards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel/words.hpp"
#include "run/check/in_use.hpp"

namespace bootsift {
namespace {

struct EncryptedDisk {
  std::string name;
  std::string device;
  std::string key;
  std::string options;
};

std::vector<EncryptedDisk> encrypted_disks(const Machine& machine) {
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
  for (const auto& word : kernel_words(line)) {
    const std::string named = word_value(word).value_or("");
    const Strings parts = split(replace_all(named, "luks-", ""), "=:");
    const auto is_same = [&](const EncryptedDisk& disk) {
      return is_one_of(replace_all(disk.name, "luks-", ""), parts) ||
             is_one_of(word_value(disk.device).value_or(disk.device), parts);
    };
    if (is_one_of(word_name(word), {"cryptdevice", "rd.luks.name", "rd.luks.uuid"}) &&
        std::ranges::none_of(disks, is_same)) {
      disks.push_back({named, named, value("cryptkey") + value("rd.luks.key"), value("rd.luks.options")});
    }
  }
  return disks;
}

}  // namespace

void inspect_encryption(const Machine& machine, Findings& findings) {
  for (const auto& [name, device, key, options] : encrypted_disks(machine)) {
    const Strings settings = split(options, ",");
    const bool has_key = !is_one_of(key, {"", "none", "-"}) ||
                         machine.has("/etc/cryptsetup-keys.d/" + name + ".key") ||
                         (contains(options, "keyscript=") && !contains(options, "decrypt_keyctl"));
    if (is_one_of("noauto", settings) || is_one_of("nofail", settings)) {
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
