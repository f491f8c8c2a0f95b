#include "machine/loaders/install_guard.hpp"

#include <algorithm>

#include "core/base/embedded.hpp"
#include "core/kernel/trial_line.hpp"
#include "machine/loaders/bls_entry.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"
#include "machine/system/seal.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {
namespace {

constexpr const char* install_line = "/etc/kernel/cmdline";
constexpr const char* home_line_record = "/var/lib/bootsift/home-line";
/// Exists for as long as install_line is bootsift's.
constexpr const char* loan_record = "/var/lib/bootsift/lent-cmdline";
/// Exists if its directory is bootsift's too.
constexpr const char* directory_record = "/var/lib/bootsift/lent-directory";
constexpr const char* tidy_unit = "/etc/systemd/system/bootsift-tidy.service";
constexpr const char* tidy_link = "/etc/systemd/system/multi-user.target.wants/bootsift-tidy.service";

class InstallGuard : public Loader {
 public:
  InstallGuard(const Machine& machine, std::unique_ptr<Loader> loader)
      : machine_(machine), loader_(std::move(loader)) {}

  [[nodiscard]] std::vector<MenuEntry> entries() const override { return loader_->entries(); }
  [[nodiscard]] bool is_armed() const override { return loader_->is_armed(); }
  [[nodiscard]] bool can_read_back() const override { return loader_->can_read_back(); }
  void arrive() override { loader_->arrive(); }
  void inspect(const BootRequest& request, Findings& findings) const override {
    loader_->inspect(request, findings);
  }

  void inspect(Findings& findings) const override {
    loader_->inspect(findings);
    if (needs_loan()) {
      findings.files.emplace_back(install_line);
    }
  }

  void arm(const BootRequest& request) override {
    if (has_entries()) {
      const std::string line = format_words(request.home_line) + "\n";
      repair_entries();
      write_if_changed(machine_.path(home_line_record), line, 0600);
      tidy_at_next_boot(false);
      if (needs_loan()) {
        if (!machine_.has("/etc/kernel")) {
          write_file(machine_.path(directory_record), "");
        }
        write_file(machine_.path(loan_record), line, 0600);
        write_file(machine_.path(install_line), line);
      }
    }
    loader_->arm(request);
  }

  void disarm() override {
    loader_->disarm();
    repair_entries();
    const bool is_lent =
        machine_.has(loan_record) && machine_.fact(loan_record) == machine_.fact(install_line);
    // In a trial its flags stay in force, and bootsift may not run again.
    const bool keeps_loan = is_lent && is_in_trial(machine_);
    tidy_at_next_boot(keeps_loan);
    if (keeps_loan) {
      return;
    }
    if (is_lent) {
      remove_file(machine_.place_of(install_line));
    }
    if (machine_.has(directory_record)) {
      remove_if_empty(machine_.place_of("/etc/kernel"));
    }
    remove_file(machine_.path(directory_record));
    remove_file(machine_.path(loan_record));
  }

 private:
  void tidy_at_next_boot(bool wanted) const {
    const fs::path link = machine_.place_of(tidy_link);
    const fs::path unit = machine_.place_of(tidy_unit);
    if (is_owners(unit)) {
      return;
    }
    if (wanted) {
      write_file(
          unit,
          sealed(fill_template(
              embedded_files().at("hooks/bootsift-tidy.service"),
              {{"RECORD", loan_record}, {"LENT", install_line}, {"UNIT", tidy_unit}, {"LINK", tidy_link}})));
      make_symlink("../bootsift-tidy.service", link);
    } else {
      remove_file(link);
      remove_file(unit);
    }
  }

  [[nodiscard]] bool has_entries() const {
    return std::ranges::any_of(boot_partitions(machine_), [&](const fs::path& partition) {
      return machine_.has(partition / "loader/entries") || machine_.has(partition / "EFI/Linux");
    });
  }

  [[nodiscard]] bool needs_loan() const {
    return has_entries() && !has_entry(machine_.place_of(install_line)) &&
           !machine_.has("/usr/lib/kernel/cmdline") && machine_.list("/etc/cmdline.d").empty();
  }

  /// Gives the home line to every entry that was installed with a trial's.
  void repair_entries() const {
    const auto home_line = machine_.fact(home_line_record);
    if (!home_line) {
      return;
    }
    for (const auto& partition : boot_partitions(machine_)) {
      for (const auto& file : list_directory(machine_.path(partition / "loader/entries"))) {
        if (file.extension() != ".conf" || file.filename() == trial_entry_id) {
          continue;
        }
        Strings lines = lines_of(read_file(file));
        for (auto& line : lines) {
          if (has_bls_key(line, "options") && last_value(parse_words(line), marker_name)) {
            line = "options " + *home_line + "\n";
          }
        }
        write_if_changed(file, join(lines, ""));
      }
    }
  }

  Machine machine_;
  std::unique_ptr<Loader> loader_;
};

}  // namespace

std::unique_ptr<Loader> with_install_guard(const Machine& machine, std::unique_ptr<Loader> loader) {
  return std::make_unique<InstallGuard>(machine, std::move(loader));
}

}  // namespace bootsift
