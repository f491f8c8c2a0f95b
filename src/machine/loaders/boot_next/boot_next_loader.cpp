#include "machine/loaders/boot_next/boot_next_loader.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/kernel/bytes.hpp"
#include "machine/loaders/boot_next/load_option.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/loaders/staging.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/process.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {
namespace {

/// By this an entry is known as bootsift's.
constexpr const char* entry_label = "bootsift trial";

using EntryNumber = std::uint16_t;

std::string entry_variable(EntryNumber number) { return fmt::format("Boot{:04X}", number); }
std::string with_backslashes(const std::string& path) { return replace_all(path, "/", "\\"); }

std::string initrd_words(const Staging::Paths& paths) {
  std::string words;
  for (const auto& initrd : paths.initrds) {
    words += fmt::format("initrd={} ", with_backslashes(initrd));
  }
  return words;
}

class BootNextLoader : public Loader {
 public:
  explicit BootNextLoader(const Machine& machine) : machine_(machine) {}

  /// Of the loaders that this serves, some read the same entry files as systemd-boot.
  [[nodiscard]] std::vector<MenuEntry> entries() const override {
    return read_systemd_boot_menu(machine_).entries;
  }

  void inspect(Findings& findings) const override {
    findings.files.push_back(
        fmt::format("the EFI variable BootNext, and a firmware entry '{}'", entry_label));
    findings.survived.emplace_back(
        "a kernel or initrd that is missing or does not load, if the firmware then goes on to its BootOrder");
    findings.notes.emplace_back(
        "bootsift cannot read this machine's boot menu. Check that a reset boots this system by itself.");
    if (!reaches_efi_variables(machine_)) {
      findings.refusals.push_back(efi_variables_out_of_reach());
    }
    require_writable(machine_, efi_variables, findings);
    if (machine_.is_real() && !find_program("efibootmgr")) {
      findings.refusals.emplace_back("there is no efibootmgr. Install the package efibootmgr.");
    }
    if (has_secure_boot(machine_) && is_booted_by_shim(machine_)) {
      findings.refusals.emplace_back(
          "Secure Boot is on, and this system boots through shim. The firmware alone does not know the keys "
          "of its kernels, and would start none. Set [boot] method = \"kexec\", or turn Secure Boot off.");
    }
    inspect_esp(findings);
    inspect_order(findings);
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    inspect_efi_stub(machine_, request.kernel, "the firmware", findings);
    if (const auto esp = find_esp()) {
      inspect_length(request, initrd_words(staging(*esp).paths(request.kernel)).size(), findings);
      staging(*esp).inspect(request.kernel, findings);
    }
  }

  /// The entry is kept from one trial to the next, so that each takes two writes to NVRAM.
  void arm(const BootRequest& request) override {
    withdraw_request();
    require_fit(*this, request);
    const fs::path esp = find_esp().value();
    const Staging::Paths paths = staging(esp).stage(request.kernel);
    flush_journal(machine_, machine_.path(esp));
    const EntryNumber number = entry_for(esp, with_backslashes(paths.image));
    LoadOption entry = own_entries().at(number);
    entry.arguments = to_efi_text(initrd_words(paths) + format_words(request.line));
    set_firmware_variable(machine_, entry_variable(number), entry.value());
    set_firmware_variable(machine_, "BootNext", as_little_endian(number, 2));
    if (!is_armed() || own_entries().at(number).arguments != entry.arguments) {
      throw Error("the firmware did not keep BootNext or {}. Check that its store is not full.",
                  entry_variable(number));
    }
  }

  void disarm() override {
    withdraw_request();
    if (can_write_efi_variables(machine_)) {
      remove_entries();
    }
    for (const auto& partition : boot_partitions(machine_)) {
      staging(partition).clear();
    }
  }

  [[nodiscard]] bool is_armed() const override {
    // The firmware removes BootNext before it starts a trial, and such a trial cannot have set it again.
    const bool is_trial_without_variables = is_in_trial(machine_) && !machine_.has(efi_variables);
    if (!reaches_efi_variables(machine_) && !is_trial_without_variables) {
      throw Error("{}", efi_variables_out_of_reach());
    }
    return is_requested();
  }

 private:
  /// Some firmware starts only files that are named as EFI programs.
  [[nodiscard]] Staging staging(const fs::path& esp) const { return {machine_, esp, "kernel.efi"}; }

  [[nodiscard]] std::optional<fs::path> find_esp() const {
    const std::vector<fs::path> found = mounted_esps(machine_);
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  /// The directory of its block device in sysfs, which lies in that of its disk.
  [[nodiscard]] fs::path device_of(const fs::path& esp) const {
    const std::string device = mount_of(machine_, machine_.path(esp)).value_or(Mount{}).device;
    return machine_.path("/sys/class/block" / machine_.path(device).filename());
  }

  void inspect_esp(Findings& findings) const {
    const auto esp = find_esp();
    if (!esp) {
      findings.refusals.emplace_back(
          "no EFI system partition is mounted at /efi, /boot/efi or /boot. Mount it, and make it so in "
          "/etc/fstab.");
      return;
    }
    require_writable(machine_, *esp, findings);
    if (machine_.is_real() && !is_present(device_of(*esp) / "partition")) {
      findings.refusals.push_back(fmt::format(
          "{} is not a plain partition, so no firmware entry can name it. Set [boot] method = \"kexec\".",
          esp->string()));
    }
  }

  void inspect_order(Findings& findings) const {
    const std::string current = firmware_variable(machine_, "BootCurrent");
    if (!is_in_trial(machine_) && !current.empty() &&
        !firmware_variable(machine_, "BootOrder").starts_with(current)) {
      findings.cautions.emplace_back(
          "this boot's entry is not the first in the firmware's BootOrder. If an earlier one boots another "
          "system, the run will end there");
    }
    if (!firmware_variable(machine_, "BootNext").empty() && !is_requested()) {
      findings.warnings.emplace_back("a BootNext is pending. The first trial will replace it.");
    }
  }

  [[nodiscard]] std::map<EntryNumber, LoadOption> own_entries() const {
    std::map<EntryNumber, LoadOption> found;
    for (const auto& file : machine_.list(efi_variables)) {
      if (!matches_glob("Boot[0-9A-F][0-9A-F][0-9A-F][0-9A-F]-*", file)) {
        continue;
      }
      const auto number = static_cast<EntryNumber>(std::stoi(file.substr(4, 4), nullptr, 16));
      const auto entry = LoadOption::parse(firmware_variable(machine_, entry_variable(number)));
      if (entry && entry->description == to_efi_text(entry_label)) {
        found.emplace(number, *entry);
      }
    }
    return found;
  }

  [[nodiscard]] bool is_requested() const {
    const std::string next = firmware_variable(machine_, "BootNext");
    return !next.empty() && own_entries().contains(static_cast<EntryNumber>(little_endian(next, 0, 2)));
  }

  void withdraw_request() const {
    if (is_requested()) {
      set_firmware_variable(machine_, "BootNext", "");
    }
  }

  void remove_entries() const {
    for (const auto& [number, entry] : own_entries()) {
      set_firmware_variable(machine_, entry_variable(number), "");
    }
  }

  [[nodiscard]] EntryNumber entry_for(const fs::path& esp, const std::string& image) const {
    for (const auto& [number, entry] : own_entries()) {
      if (entry.device_path.ends_with(file_device_path(to_efi_text(image)))) {
        return number;
      }
    }
    remove_entries();
    create_entry(esp, image);
    if (own_entries().empty()) {
      throw Error("the firmware did not keep a new boot entry. Check that its store is not full.");
    }
    return own_entries().begin()->first;
  }

  /// efibootmgr knows how firmware names a partition. Under `--root` it would change the wrong machine.
  void create_entry(const fs::path& esp, const std::string& image) const {
    if (machine_.is_real()) {
      const fs::path device = device_of(esp);
      run_checked(
          tool({"efibootmgr", "--quiet", "--create-only", "--disk",
                "/dev/" + device.parent_path().filename().string(), "--part",
                read_fact(device / "partition").value_or(""), "--loader", image, "--label", entry_label}),
          "`efibootmgr --create-only`");
      return;
    }
    EntryNumber number = 0;
    while (!firmware_variable(machine_, entry_variable(number)).empty()) {
      ++number;
    }
    set_firmware_variable(machine_, entry_variable(number),
                          LoadOption{to_efi_text(entry_label), file_device_path(to_efi_text(image))}.value());
  }

  Machine machine_;
};

}  // namespace

std::unique_ptr<Loader> make_boot_next_loader(const Machine& machine) {
  return std::make_unique<BootNextLoader>(machine);
}

}  // namespace bootsift
