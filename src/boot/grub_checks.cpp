#include "boot/grub_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "boot/grub_env.hpp"
#include "system/mounts.hpp"
#include "system/process.hpp"

namespace bootsift {
namespace {

/// Why GRUB's save_env would fail on this file, if it would.
std::optional<std::string> unwritable_by_grub(const Machine& machine, const Mount& mount) {
  if (is_one_of(mount.type, {"btrfs", "zfs", "bcachefs", "f2fs"})) {
    return mount.type;
  }
  const Strings stack = device_stack(machine, mount.device);
  for (const auto& device : stack) {
    if (device.starts_with("md")) {
      return "mdraid";
    }
    const auto kind = machine.fact("/sys/class/block/" + device + "/dm/uuid");
    if (kind ? kind->starts_with("LVM-") : mount.device.starts_with("/dev/mapper/") && device == stack[0]) {
      return "LVM";
    }
  }
  return std::nullopt;
}

void inspect_grub_env(const Machine& machine, const fs::path& file, Findings& findings) {
  const fs::path found = machine.path(file);
  if (const auto mount = mount_of(machine, found)) {
    if (is_one_of("ro", mount->options)) {
      findings.refusals.push_back(
          fmt::format("{0} is mounted read-only. Run `mount -o remount,rw {0}`, and make "
                      "it so in /etc/fstab.",
                      mount->directory.string()));
    }
    if (const auto cause = unwritable_by_grub(machine, *mount)) {
      findings.refusals.push_back(
          fmt::format("{} is on {}, where GRUB cannot clear a one-shot. Use [boot] "
                      "method = \"command\".",
                      file.string(), *cause));
    }
  }
  if (!is_present(found)) {
    return;
  }
  auto variables = parse_grub_env(read_file(found));
  if (!variables) {
    findings.refusals.push_back(
        fmt::format("{0} is damaged. Note its variables, and make it anew with "
                    "`grub-editenv {0} create`.",
                    file.string()));
  } else if (const std::string pending = (*variables)["next_entry"]; !pending.empty()) {
    findings.warnings.push_back(
        fmt::format("a grub-reboot to '{}' is pending. The first trial will use it up.", pending));
  }
}

}  // namespace

void inspect_grub(const Machine& machine, const fs::path& directory, const GrubSetup& setup,
                  Findings& findings) {
  const std::string config = (directory / "grub.cfg").string();
  const auto reads_custom = [](const Strings& words) {
    return words.size() > 1 && is_one_of(words[0], {"source", "."}) && words[1].ends_with("/custom.cfg");
  };
  if (std::ranges::none_of(setup.menu.commands, reads_custom)) {
    findings.refusals.push_back(
        fmt::format("{} does not read custom.cfg, so a trial would never boot. Restore "
                    "/etc/grub.d/41_custom and run grub-mkconfig, or add the line "
                    "`source $prefix/custom.cfg` at its end.",
                    config));
  }
  if (!setup.style) {
    findings.refusals.push_back(
        fmt::format("no entry in {} boots a kernel from /boot, so there is none to model a "
                    "trial on. Mount /boot, or run grub-mkconfig.",
                    config));
  }
  Variables variables = setup.menu.variables;
  if (to_integer(variables["timeout"]).value_or(-1) < 0) {
    findings.waits_for_person.push_back(fmt::format(
        "the menu of {} has no timeout, and waits for a key. Set GRUB_TIMEOUT and run grub-mkconfig",
        config));
  }
  const auto unlocks = [](const Strings& words) { return words[0] == "cryptomount"; };
  if (std::ranges::any_of(setup.menu.commands, unlocks) ||
      (setup.style && std::ranges::any_of(setup.style->prelude, unlocks))) {
    findings.waits_for_person.emplace_back(
        "GRUB asks for a passphrase to read /boot. Move /boot to a plain partition");
  }
  inspect_grub_env(machine, directory / "grubenv", findings);
  if (const fs::path custom = machine.path(directory / "custom.cfg"); read_fact(custom) > "") {
    if (const auto complaint = grub_syntax_error(custom)) {
      findings.refusals.push_back(*complaint);
    }
  }
}

std::optional<std::string> grub_syntax_error(const fs::path& file) {
  for (const char* const name : {"grub-script-check", "grub2-script-check"}) {
    if (find_program(name)) {
      // It fails a file that holds only comments, and that alone, without naming a line.
      const Outcome outcome = run(tool({name, file.string()}));
      if (!outcome.succeeded() && contains(lower_case(outcome.errors), "syntax")) {
        return fmt::format("GRUB cannot read {}: {} {} Mend that file.", file.string(), name,
                           outcome.describe());
      }
      break;
    }
  }
  return std::nullopt;
}

}  // namespace bootsift
