#include "boot/grub_loader.hpp"

#include <algorithm>

#include "boot/grub_checks.hpp"
#include "boot/grub_env.hpp"
#include "boot/grub_setup.hpp"
#include "boot/staging.hpp"
#include "system/embedded.hpp"
#include "system/error.hpp"
#include "system/mounts.hpp"
#include "system/process.hpp"

namespace bootsift {
namespace {

constexpr const char* request_variable = "bootsift_next";
constexpr std::string_view made_by_bootsift = "# Made by bootsift for one run.\n";

std::optional<std::string> read_if_present(const fs::path& path) {
  return is_present(path) ? std::optional(read_file(path)) : std::nullopt;
}

void write_if_changed(const fs::path& path, const std::optional<std::string>& text) {
  if (read_if_present(path) == text) {
    return;
  }
  if (text) {
    write_file(path, *text);
  } else {
    remove_path(path);
  }
}

class GrubLoader : public Loader {
 public:
  GrubLoader(const Machine& machine, fs::path directory, std::vector<Strings> watchdog_start)
      : machine_(machine),
        directory_(std::move(directory)),
        staging_(machine, "/boot"),
        watchdog_start_(std::move(watchdog_start)) {}

  [[nodiscard]] std::string name() const override { return "grub"; }
  [[nodiscard]] std::vector<MenuEntry> entries() const override { return setup().entries; }

  void inspect(Findings& findings) const override {
    for (const char* const name : {"custom.cfg", "bootsift.cfg", "grubenv"}) {
      findings.files.push_back((directory_ / name).string());
    }
    findings.survived.emplace_back("a kernel or initrd that is missing or does not load");
    inspect_grub(machine_, directory_, setup(), findings);
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    for (const auto& word : request.line) {
      if (!passes_through_grub(word)) {
        add_once(
            findings.refusals,
            fmt::format("GRUB cannot pass `{}` to the kernel intact: it alters quotes and backslashes inside "
                        "a flag. Write it without them or, if it is inherited, list it in [matrix] remove.",
                        word));
      }
    }
    const std::string boot_path = setup().style.value_or(GrubStyle{}).boot_path;
    inspect_length(request, ("BOOT_IMAGE=" + boot_path + staging_.paths(request.kernel).image + " ").size(),
                   findings);
    staging_.inspect(request.kernel, findings);
  }

  void arm(const BootRequest& request) override {
    // grub.cfg may have been made anew since the run began.
    setup_.reset();
    Findings findings;
    inspect(findings);
    if (!findings.refusals.empty()) {
      throw Error("{}", findings.refusals.front());
    }
    set_request(std::nullopt);
    GrubStyle style = setup().style.value();
    style.prelude.insert(style.prelude.end(), watchdog_start_.begin(), watchdog_start_.end());
    auto [image, initrds] = staging_.stage(request.kernel);
    for (auto& initrd : initrds) {
      initrd.insert(0, style.boot_path);
    }
    write_file(file("bootsift.cfg"), grub_trial_entry(style, style.boot_path + image, initrds, request.line));
    write_if_changed(file("custom.cfg"), with_bootsift_block(read_if_present(file("custom.cfg")),
                                                             embedded_files().at("grub/custom.cfg")));
    for (const char* const name : {"bootsift.cfg", "custom.cfg"}) {
      if (const auto complaint = grub_syntax_error(file(name))) {
        throw Error("{}", *complaint);
      }
    }
    if (!is_present(file("grubenv"))) {
      write_file(file("grubenv"), empty_grub_env(made_by_bootsift));
    }
    flush_journal(machine_, machine_.path(directory_));
    set_request("1");
    if (!is_armed()) {
      throw Error("{} did not keep the request for a trial. Check the disk.", file("grubenv").string());
    }
  }

  void disarm() override {
    const bool used = is_present(file("bootsift.cfg"));
    set_request(std::nullopt);
    if (read_if_present(file("grubenv")) == empty_grub_env(made_by_bootsift)) {
      remove_path(file("grubenv"));
    }
    write_if_changed(file("custom.cfg"), without_bootsift_block(read_if_present(file("custom.cfg"))));
    remove_unfinished_write(file("custom.cfg"));
    remove_unfinished_write(file("grubenv"));
    staging_.clear();
    remove_path(file("bootsift.cfg"));
    if (used) {
      flush_journal(machine_, machine_.path(directory_));
    }
  }

  [[nodiscard]] bool is_armed() const override {
    auto variables = parse_grub_env(read_if_present(file("grubenv")).value_or(""));
    return variables && !(*variables)[request_variable].empty();
  }

 private:
  [[nodiscard]] fs::path file(const char* name) const { return machine_.path(directory_ / name); }

  [[nodiscard]] const GrubSetup& setup() const {
    if (!setup_) {
      setup_ = read_grub_setup(machine_, directory_);
    }
    return *setup_;
  }

  /// In place, as GRUB itself writes it. A renamed copy could sit unseen in the journal after a power cut,
  /// and needs space that a full disk does not have.
  void set_request(const std::optional<std::string>& value) {
    const std::string block = read_if_present(file("grubenv")).value_or("");
    const auto variables = parse_grub_env(block);
    if (variables && (value || variables->contains(request_variable))) {
      write_in_place(file("grubenv"), with_grub_variable(block, request_variable, value));
    }
  }

  Machine machine_;
  fs::path directory_;
  Staging staging_;
  std::vector<Strings> watchdog_start_;
  mutable std::optional<GrubSetup> setup_;
};

}  // namespace

std::unique_ptr<Loader> make_grub_loader(const Machine& machine, const BootSettings& settings) {
  const auto directory = find_grub_directory(machine);
  if (!directory) {
    throw Error(
        "found no boot loader to use: there is no grub.cfg in /boot/grub or /boot/grub2. "
        "Set [boot] method = \"command\" and say how to arm this machine.");
  }
  return std::make_unique<GrubLoader>(machine, *directory, settings.watchdog_start);
}

}  // namespace bootsift
