#include "boot/install_guard.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "boot/efi.hpp"
#include "boot/systemd_boot_menu.hpp"
#include "kernel/trial_line.hpp"

namespace bootsift {
namespace {

constexpr const char* install_line = "/etc/kernel/cmdline";
constexpr const char* home_line_record = "/var/lib/bootsift/home-line";
/// Exists for as long as install_line is bootsift's.
constexpr const char* loan_record = "/var/lib/bootsift/lent-cmdline";
constexpr const char* removal_at_boot = "/etc/tmpfiles.d/bootsift.conf";

class InstallGuard : public Loader {
 public:
  InstallGuard(const Machine& machine, std::unique_ptr<Loader> loader)
      : machine_(machine), loader_(std::move(loader)) {}

  [[nodiscard]] std::string name() const override { return loader_->name(); }
  [[nodiscard]] std::vector<MenuEntry> entries() const override { return loader_->entries(); }
  [[nodiscard]] bool is_armed() const override { return loader_->is_armed(); }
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
      write_if_changed(machine_.path(home_line_record), line);
      remove_path(machine_.path(removal_at_boot));
      if (needs_loan()) {
        write_file(machine_.path(loan_record), line);
        write_file(machine_.path(install_line), line);
      }
    }
    loader_->arm(request);
  }

  void disarm() override {
    loader_->disarm();
    repair_entries();
    if (!machine_.has(loan_record) || machine_.fact(loan_record) != machine_.fact(install_line)) {
      remove_path(machine_.path(removal_at_boot));
    } else if (last_value(parse_words(machine_.command_line()), marker_name)) {
      // The trial's flags stay in force, and bootsift may not run again.
      write_file(machine_.path(removal_at_boot),
                 fmt::format("r! {}\nr! {}\nr! {}\n", install_line, loan_record, removal_at_boot));
      return;
    } else {
      remove_path(machine_.path(install_line));
      remove_path(machine_.path(removal_at_boot));
    }
    remove_path(machine_.path(loan_record));
  }

 private:
  [[nodiscard]] bool has_entries() const {
    return std::ranges::any_of(boot_partitions(machine_), [&](const fs::path& partition) {
      return machine_.has(partition / "loader/entries") || machine_.has(partition / "EFI/Linux");
    });
  }

  [[nodiscard]] bool needs_loan() const {
    return has_entries() && !machine_.has(install_line) && !machine_.has("/usr/lib/kernel/cmdline") &&
           machine_.list("/etc/cmdline.d").empty();
  }

  void repair_entries() const {
    const auto home_line = machine_.fact(home_line_record);
    for (const auto& partition : home_line ? boot_partitions(machine_) : std::vector<fs::path>{}) {
      for (const auto& file : list_directory(machine_.path(partition / "loader/entries"))) {
        if (file.extension() != ".conf" || file.filename() == trial_entry_id) {
          continue;
        }
        Strings lines = lines_of(read_file(file));
        for (auto& line : lines) {
          if (line.starts_with("options") && last_value(parse_words(line), marker_name)) {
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
