#include "machine/loaders/systemd_boot/systemd_boot_loader.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/loaders/staging.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {
namespace {

constexpr const char* one_shot_variable = "LoaderEntryOneShot";
/// The entry's first line, by which it is known as bootsift's.
constexpr std::string_view trial_title = "title bootsift trial\n";
/// Before this version of systemd-boot, an id had no ".conf".
constexpr int first_version_with_id_suffix = 245;
/// Older versions sort names in another way.
constexpr int first_version_with_known_order = 248;

class SystemdBootLoader : public Loader {
 public:
  explicit SystemdBootLoader(const Machine& machine) : machine_(machine) {}

  [[nodiscard]] std::vector<MenuEntry> entries() const override { return menu().entries; }

  void inspect(Findings& findings) const override {
    findings.files.push_back(entry_file(menu().partition).string());
    findings.files.push_back(fmt::format("the EFI variable {}", one_shot_variable));
    findings.survived.emplace_back("a kernel that is missing");
    findings.not_survived.emplace_back(
        "a kernel or initrd that is damaged after arming: systemd-boot then exits to the firmware");
    if (has_secure_boot(machine_)) {
      findings.not_survived.emplace_back("a kernel that is signed with a key that is not enrolled: the same");
    }
    if (is_entry_owners(menu().partition)) {
      findings.refusals.push_back(
          fmt::format("{} is not bootsift's, and a trial would replace it. Move it away.",
                      entry_file(menu().partition).string()));
    }
    inspect_default(findings);
    inspect_default_entry(menu().entries, parse_words(machine_.command_line()), findings);
    if (menu().waits_for_key) {
      findings.waits_for_person.push_back(fmt::format(
          "the menu's timeout is menu-force, so it waits for a key. Set a number in {} or with `bootctl "
          "set-timeout`",
          menu().loader_conf.string()));
    }
    if (machine_.is_real() && !reaches_efi_variables(machine_)) {
      findings.refusals.push_back(efi_variables_out_of_reach());
    }
    require_writable(machine_, efi_variables, findings);
    require_writable(machine_, menu().partition, findings);
    if (const std::string pending = loader_variable(machine_, one_shot_variable);
        !pending.empty() && !is_requested()) {
      findings.warnings.push_back(
          fmt::format("a one-shot boot of '{}' is pending. The first trial will replace it.", pending));
    }
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    inspect_efi_stub(machine_, request.kernel, "systemd-boot", findings);
    const Staging staging(machine_, menu().partition);
    std::size_t added = 0;
    for (const auto& initrd : staging.paths(request.kernel).initrds) {
      added += ("initrd=" + initrd + " ").size();
    }
    inspect_length(request, added, findings);
    staging.inspect(request.kernel, findings);
  }

  void arm(const BootRequest& request) override {
    menu_.reset();
    // The next entry may belong on another partition than the last.
    disarm();
    require_fit(*this, request);
    const auto [image, initrds] = Staging(machine_, menu().partition).stage(request.kernel);
    std::string text =
        fmt::format("{}{} {}\n", trial_title,
                    read_image_header(request.kernel.image).is_unified ? "efi" : "linux", image);
    for (const auto& initrd : initrds) {
      text += fmt::format("initrd {}\n", initrd);
    }
    if (const std::string tree = devicetree_for(request.kernel, menu().entries); !tree.empty()) {
      text += fmt::format("devicetree {}\n", tree);
    }
    write_file(machine_.path(entry_file(menu().partition)),
               text + fmt::format("options {}\n", format_words(request.line)), 0600);
    flush_journal(machine_, machine_.path(menu().partition));
    set_loader_variable(
        machine_, one_shot_variable,
        is_before(first_version_with_id_suffix) ? fs::path(trial_entry_id).stem().string() : trial_entry_id);
    if (!is_armed()) {
      throw Error("the firmware did not keep the EFI variable {}. Check that its store is not full.",
                  one_shot_variable);
    }
  }

  void disarm() override {
    if (is_requested()) {
      set_loader_variable(machine_, one_shot_variable, "");
    }
    for (const auto& partition : boot_partitions(machine_)) {
      if (!is_entry_owners(partition)) {
        remove_file(machine_.path(entry_file(partition)));
      }
      Staging(machine_, partition).clear();
    }
  }

  [[nodiscard]] bool is_armed() const override {
    if (reaches_efi_variables(machine_)) {
      return is_requested();
    }
    // The request for this trial was used up, and one for an entry that is gone boots the default.
    if (is_in_trial(machine_) && find_systemd_boot(machine_) && !machine_.has(entry_file(menu().partition))) {
      return false;
    }
    throw Error("{}", efi_variables_out_of_reach());
  }

 private:
  static fs::path entry_file(const fs::path& partition) {
    return partition / "loader/entries" / trial_entry_id;
  }

  [[nodiscard]] bool is_entry_owners(const fs::path& partition) const {
    // One that a power cut left short is still bootsift's.
    const std::string text = read_if_present(machine_.path(entry_file(partition))).value_or("");
    return !trial_title.starts_with(text.substr(0, trial_title.size()));
  }

  [[nodiscard]] bool is_requested() const {
    return fs::path(loader_variable(machine_, one_shot_variable)).stem() == fs::path(trial_entry_id).stem();
  }

  [[nodiscard]] const SystemdBootMenu& menu() const {
    if (!menu_) {
      menu_ = read_systemd_boot_menu(machine_);
    }
    return *menu_;
  }

  [[nodiscard]] bool is_before(std::int64_t version) const {
    const Strings words = split(loader_variable(machine_, "LoaderInfo"), " v.-~^");
    // "systemd-boot 252.5" splits into two words and the number.
    return words.size() > 2 && words[0] == "systemd" && to_integer(words[2]).value_or(version) < version;
  }

  void inspect_default(Findings& findings) const {
    const std::string conf = menu().loader_conf.string();
    const bool by_place = !matches_glob(menu().default_pattern, menu().default_id);
    if (menu().entries.empty()) {
      findings.refusals.push_back(
          fmt::format("systemd-boot has no entry for this system in {}, so there is no home to come back to. "
                      "Mount the ESP, and look as root.",
                      menu().partition.string()));
    } else if (menu().default_id == trial_entry_id ||
               (by_place && is_before(first_version_with_known_order))) {
      findings.refusals.push_back(
          fmt::format("a trial's entry could become systemd-boot's default. Name your own entry on a "
                      "`default` line in {}.",
                      conf));
    } else if (std::ranges::none_of(menu().entries, &MenuEntry::is_default)) {
      findings.waits_for_person.push_back(fmt::format(
          "the default entry, '{}', is not this system, so a run would end there. Change `default` in {}",
          menu().default_id, conf));
    }
  }

  Machine machine_;
  mutable std::optional<SystemdBootMenu> menu_;
};

}  // namespace

std::unique_ptr<Loader> make_systemd_boot_loader(const Machine& machine) {
  return std::make_unique<SystemdBootLoader>(machine);
}

}  // namespace bootsift
