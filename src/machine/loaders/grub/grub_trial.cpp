#include "machine/loaders/grub/grub_trial.hpp"

#include "core/base/embedded.hpp"
#include "core/base/error.hpp"
#include "machine/loaders/grub/grub_checks.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

fs::path required_grub_directory(const Machine& machine) {
  if (const auto directory = find_grub_directory(machine)) {
    return *directory;
  }
  throw Error(
      "there is no grub.cfg in /boot/grub, /boot/grub2 or on the ESP. Mount /boot and the ESP, or set "
      "another [boot] method.");
}

/// Says where the trial's files were written, for as long as they may be there.
fs::path place_record(const Machine& machine) { return machine.state_directory() / "grub-place"; }

}  // namespace

GrubTrial::GrubTrial(const Machine& machine)
    : machine_(machine), directory_(required_grub_directory(machine)), staging_(machine, "/boot") {}

const GrubSetup& GrubTrial::setup() const {
  if (!setup_) {
    setup_ = read_grub_setup(machine_, directory_);
  }
  return *setup_;
}

bool GrubTrial::has_block() const {
  const auto custom = read_if_present(file("custom.cfg"));
  return without_bootsift_block(custom) != custom;
}

bool GrubTrial::is_entry_file_owners() const {
  const std::string_view pattern = embedded_files().at("grub/bootsift.cfg");
  const std::string_view first_line = pattern.substr(0, pattern.find('\n'));
  const auto text = read_if_present(file("bootsift.cfg"));
  return text && !text->starts_with(first_line) && !has_block();
}

std::string GrubTrial::place() const {
  const auto mount = mount_of(machine_, machine_.path(directory_));
  return directory_.string() + (mount ? " on the file system at " + mount->directory.string() : "");
}

void GrubTrial::require_same_place() const {
  if (const auto written = read_fact(place_record(machine_)); written && written != place()) {
    throw Error(
        "the trial was written to {}, and that is not there now. Mount it or, if it is gone for good, remove "
        "{}.",
        *written, place_record(machine_).string());
  }
}

void GrubTrial::inspect(Findings& findings) const {
  if (is_entry_file_owners()) {
    findings.refusals.push_back(
        fmt::format("{}/bootsift.cfg is not bootsift's, and a trial would replace it. Move it away.",
                    directory_.string()));
  }
  for (const char* const name : {"custom.cfg", "bootsift.cfg"}) {
    findings.files.push_back((directory_ / name).string());
  }
  inspect_grub(machine_, directory_, setup(), findings);
}

void GrubTrial::inspect(const BootRequest& request, Findings& findings) const {
  for (const auto& word : request.line) {
    if (!passes_through_grub(word)) {
      add_once(
          findings.refusals,
          fmt::format("GRUB cannot pass `{}` to the kernel intact: it alters quotes and backslashes inside "
                      "a flag. Write it without them or, if it is inherited, list it in [matrix] remove.",
                      word));
    }
  }
  refuse_unified_image(request.kernel, findings);
  const std::string boot_path = setup().style.value_or(GrubStyle{}).boot_path;
  inspect_length(request, ("BOOT_IMAGE=" + boot_path + staging_.paths(request.kernel).image + " ").size(),
                 findings);
  staging_.inspect(request.kernel, findings);
}

void GrubTrial::write(const BootRequest& request, const Script& script) const {
  GrubStyle style = setup().style.value();
  if (const std::string tree = devicetree_for(request.kernel, setup().entries); !tree.empty()) {
    style.prelude.push_back({"devicetree", tree});
  }
  style.prelude.insert(style.prelude.end(), script.prelude.begin(), script.prelude.end());
  auto [image, initrds] = staging_.stage(request.kernel);
  for (auto& initrd : initrds) {
    initrd.insert(0, style.boot_path);
  }
  write_if_changed(place_record(machine_), place());
  const auto write_checked = [&](const char* name, const std::string& text, unsigned mode) {
    write_if_changed(file(name), text, mode);
    if (const auto complaint = grub_syntax_error(file(name))) {
      throw Error("{}", *complaint);
    }
  };
  write_checked("bootsift.cfg",
                grub_trial_entry(style, style.boot_path + image, initrds, request.line, script.on_failure),
                0600);
  write_checked("custom.cfg", with_bootsift_block(read_if_present(file("custom.cfg")), script.block), 0644);
  flush();
}

void GrubTrial::remove() const {
  require_same_place();
  const bool used = is_present(file("bootsift.cfg")) && !is_entry_file_owners();
  write_if_changed(file("custom.cfg"), without_bootsift_block(read_if_present(file("custom.cfg"))));
  remove_unfinished_write(file("custom.cfg"));
  remove_unfinished_write(file("bootsift.cfg"));
  staging_.clear();
  if (used) {
    remove_file(file("bootsift.cfg"));
    flush();
  }
  remove_file(place_record(machine_));
}

void GrubTrial::flush() const {
  flush_journal(machine_, machine_.path(directory_));
  if (!on_same_mount(machine_, machine_.path(directory_), machine_.path("/boot"))) {
    flush_journal(machine_, machine_.path("/boot"));
  }
}

}  // namespace bootsift
