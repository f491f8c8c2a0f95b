#include "machine/loaders/grub/grub_one_shot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/embedded.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/grub/grub_env.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

constexpr const char* request_variable = "bootsift_next";
constexpr std::string_view made_by_bootsift = "# Made by bootsift for one run.\n";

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
    // Without sysfs to ask, the device's name must do.
    const bool is_named_as_mapped = mount.device.starts_with("/dev/mapper/") && device == stack[0];
    const bool is_lvm = kind ? kind->starts_with("LVM-") : is_named_as_mapped;
    if (is_lvm) {
      return "LVM";
    }
  }
  return std::nullopt;
}

/// For an image that is not running, and so lists no mounts: the modules that its entries need for /boot.
std::optional<std::string> unwritable_by_modules(const GrubStyle& style) {
  const Variables kinds{
      {"btrfs", "btrfs"}, {"zfs", "zfs"}, {"lvm", "LVM"}, {"mdraid09", "mdraid"}, {"mdraid1x", "mdraid"}};
  for (const auto& words : style.prelude) {
    if (words.front() == "insmod" && kinds.contains(words.back())) {
      return kinds.at(words.back());
    }
  }
  return std::nullopt;
}

}  // namespace

GrubOneShot::GrubOneShot(const Machine& machine, const fs::path& directory)
    : machine_(machine),
      grubenv_(directory / "grubenv"),
      on_esp_("EFI/bootsift/env-" + digest(machine.fact("/etc/machine-id").value_or("")).substr(0, 8)) {}

std::optional<std::string> GrubOneShot::obstacle(const GrubSetup& setup) const {
  const fs::path found = machine_.path(grubenv_);
  if (!on_same_mount(machine_, found, machine_.path(grubenv_.parent_path()))) {
    return "another file system, through a link";
  }
  if (const auto mount = mount_of(machine_, found)) {
    return unwritable_by_grub(machine_, *mount);
  }
  return contains(grubenv_.string(), "/EFI/") ? std::nullopt
                                              : unwritable_by_modules(setup.style.value_or(GrubStyle{}));
}

std::optional<GrubEnvPlace> GrubOneShot::place(const GrubSetup& setup) const {
  if (!obstacle(setup)) {
    return GrubEnvPlace{grubenv_};
  }
  for (const auto& partition : mounted_esps(machine_)) {
    if (!unwritable_by_grub(machine_, mount_of(machine_, machine_.path(partition)).value_or(Mount{}))) {
      return GrubEnvPlace{partition / on_esp_};
    }
  }
  // A grub.cfg that knows of the block has put its device in front of the name.
  const auto name = setup.menu.variables.find("env_block");
  const bool is_known = name != setup.menu.variables.end() && name->second.starts_with('(');
  return is_known && obstacle(setup) == "btrfs" ? find_env_block(machine_, grubenv_) : std::nullopt;
}

std::vector<fs::path> GrubOneShot::all_files() const {
  std::vector<fs::path> files{grubenv_};
  for (const auto& partition : boot_partitions(machine_)) {
    files.push_back(partition / on_esp_);
  }
  return files;
}

std::vector<GrubEnvPlace> GrubOneShot::all_places() const {
  std::vector<GrubEnvPlace> places;
  for (const auto& file : all_files()) {
    places.push_back({file});
  }
  if (const auto block = find_env_block(machine_, grubenv_)) {
    places.push_back(*block);
  }
  return places;
}

void GrubOneShot::inspect(const GrubSetup& setup, Findings& findings) const {
  const auto found = place(setup);
  if (!found) {
    findings.refusals.push_back(fmt::format(
        "{} is on {}, where GRUB cannot clear a one-shot, and no ESP on a plain partition is mounted to hold "
        "one. Mount it at /boot/efi, or set [boot] method = \"kexec\", or \"grub-default\" if someone can "
        "step in.{}",
        grubenv_.string(), obstacle(setup).value(),
        obstacle(setup) == "btrfs"
            ? " GRUB 2.14 and SUSE's can use a raw sector instead, once `grub-editenv - "
              "set next_entry=` has set it aside; only root can see that."
            : ""));
    return;
  }
  findings.files.push_back((found->offset ? "GRUB's env_block on " : "") + found->file.string());
  require_writable(machine_, found->offset ? grubenv_ : found->file, findings);
  if (found->file == grubenv_) {
    inspect_grubenv(findings);
  } else {
    findings.notes.push_back(fmt::format("{} is on {}, where GRUB cannot write, so the one-shot is kept {}.",
                                         grubenv_.string(), obstacle(setup).value(),
                                         found->offset ? "in GRUB's env_block" : "on the ESP"));
  }
}

void GrubOneShot::inspect_grubenv(Findings& findings) const {
  auto variables = parse_grub_env(read_if_present(machine_.path(grubenv_)).value_or(empty_grub_env()));
  if (!variables) {
    findings.refusals.push_back(
        fmt::format("{0} is damaged. Note its variables, and make it anew with `grub-editenv {0} create`.",
                    grubenv_.string()));
  } else if (const std::string pending = (*variables)["next_entry"]; !pending.empty()) {
    findings.warnings.push_back(
        fmt::format("a grub-reboot to '{}' is pending. The first trial will use it up.", pending));
  }
}

std::string GrubOneShot::prepare(const GrubSetup& setup) const {
  const auto [file, offset] = place(setup).value();
  if (!offset && (file != grubenv_ || !machine_.has(file))) {
    write_if_changed(machine_.path(file), empty_grub_env(made_by_bootsift));
  }
  std::string find = fill_template(embedded_files().at("grub/find-esp.cfg"), {{"FILE", "/" + on_esp_}});
  if (offset) {
    find = "set bootsift_env=\"${env_block}\"\n";
  } else if (file == grubenv_) {
    find = embedded_files().at("grub/find-grubenv.cfg");
  }
  return grub_block(fill_template(embedded_files().at("grub/once.cfg"), {{"FIND", find}}));
}

void GrubOneShot::set(const GrubSetup& setup) const {
  // This boot has evidently not failed. Left set, Ubuntu's flag would hold up the menu after a failed trial.
  GrubEnvPlace{grubenv_}.change(machine_, "recordfail", std::nullopt);
  place(setup).value().change(machine_, request_variable, "1");
}

void GrubOneShot::clear() const {
  for (const auto& block : all_places()) {
    block.change(machine_, request_variable, std::nullopt);
  }
}

void GrubOneShot::remove() const {
  clear();
  for (const auto& name : all_files()) {
    const fs::path file = machine_.path(name);
    remove_unfinished_write(file);
    if (read_if_present(file) == empty_grub_env(made_by_bootsift)) {
      remove_file(file);
    }
    if (file.parent_path().filename() == "bootsift") {
      remove_if_empty(file.parent_path());
    }
  }
}

bool GrubOneShot::is_set() const {
  return std::ranges::any_of(all_places(), [&](const GrubEnvPlace& block) {
    return !block.variables(machine_)[request_variable].empty();
  });
}

}  // namespace bootsift
