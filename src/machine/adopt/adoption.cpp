#include "machine/adopt/adoption.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "machine/adopt/default_text.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/grub/grub_env.hpp"
#include "machine/loaders/grub/grub_script.hpp"
#include "machine/loaders/grub/grub_trial.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"

namespace bootsift {
namespace {

MenuEntry entry_of(const Machine& machine, const std::vector<MenuEntry>& all, const Kernel& kernel) {
  const auto entries = likeliest_first(all, parse_words(machine.command_line()));
  const auto found = std::ranges::find(entries, kernel.image, &MenuEntry::image);
  if (found == entries.end() || !is_present(kernel.image)) {
    throw Error(
        "{} is not in the boot menu. Install that kernel in the distribution's way, then measure and adopt "
        "it.",
        machine.name_of(kernel.image).string());
  }
  if (!found->initrds.empty() && found->initrds != kernel.initrds) {
    throw Error(
        "that config was measured with another initrd than its entry, '{}', loads. Install that initrd "
        "first.",
        found->title);
  }
  return *found;
}

class AdoptionPlanner {
 public:
  AdoptionPlanner(const Machine& machine, const Kernel& kernel, const FlagEdit& edit)
      : machine_(machine), kernel_(kernel), edit_(edit) {}

  Adoption for_grub() {
    const GrubTrial grub(machine_);
    const MenuEntry entry = entry_of(machine_, grub.setup().entries, kernel_);
    if (!machine_.has("/etc/default/grub")) {
      throw Error(
          "there is no /etc/default/grub, so grub.cfg is kept by hand. Change its entry '{}' yourself.",
          entry.title);
    }
    Strings texts = grub_defaults();
    // Recovery entries do not get this variable. Fedora and RHEL have only the other.
    const bool has_usual = is_assigned(texts, "GRUB_CMDLINE_LINUX_DEFAULT");
    texts = edit_grub_defaults(texts, edit_, has_usual ? "GRUB_CMDLINE_LINUX_DEFAULT" : "GRUB_CMDLINE_LINUX");
    if (!entry.is_default && grub_default_value(texts, "GRUB_DEFAULT") == "saved") {
      set_variable(grub, "saved_entry", entry.id);
    } else if (!entry.is_default) {
      texts = set_grub_default(texts, "GRUB_DEFAULT", entry.id);
    }
    set_grub_defaults(texts);
    Adoption adoption = finish();
    adoption.generated = adoption.changes.empty() ? "" : grub.directory() / "grub.cfg";
    return adoption;
  }

  /// What `grubby --update-kernel=ALL --set-default` changes. grubby itself mangles `$`, `&` and quotes.
  Adoption for_bls() {
    const GrubTrial grub(machine_);
    const MenuEntry chosen = entry_of(machine_, grub.setup().entries, kernel_);
    const std::string spelt = format_grub_command(edit_.added);
    if (contains(spelt, "'")) {
      throw Error(
          "not every release of GRUB reads {} intact from a BLS entry. Add it by hand, and check "
          "/proc/cmdline.",
          spelt);
    }
    bool uses_kernelopts = false;
    for (const auto& entry : grub.setup().entries) {
      if (!entry.file.empty() && boots_same_root(entry, chosen.options)) {
        std::string& text = edited(machine_.name_of(entry.file));
        const bool indirect = contains(text, "$kernelopts");
        text = edit_bls_options(text, edit_, indirect ? "" : spelt);
        uses_kernelopts = uses_kernelopts || indirect;
      }
    }
    if (Variables variables = grub.setup().menu.variables; uses_kernelopts) {
      if (const std::string line = edit_flags(variables["kernelopts"], edit_, spelt);
          line != variables["kernelopts"]) {
        set_variable(grub, "kernelopts", line);
      }
    }
    if (!chosen.is_default) {
      set_variable(grub, "saved_entry", chosen.id);
    }
    if (machine_.has("/etc/default/grub")) {
      set_grub_defaults(edit_grub_defaults(grub_defaults(), edit_, "GRUB_CMDLINE_LINUX"));
    }
    edit_install_line();
    return finish();
  }

  Adoption for_systemd_boot() {
    const SystemdBootMenu menu = read_systemd_boot_menu(machine_);
    const MenuEntry entry = entry_of(machine_, menu.entries, kernel_);
    if (machine_.has("/etc/kernelstub/configuration")) {
      throw Error("kernelstub makes this machine's entries anew at each update. Use `kernelstub -a '{}'`.",
                  format_words(edit_.added));
    }
    const bool is_file = fs::path(entry.id).extension() == ".conf";
    if (edit_.shortfall(entry.options) && (!is_file || entry.options.empty())) {
      throw Error(
          "the command line is inside {}. Put the flags in /etc/kernel/cmdline, and build that image again.",
          machine_.name_of(entry.image).string());
    }
    if (is_file) {
      std::string& text = edited(machine_.name_of(entry.file));
      text = edit_bls_options(text, edit_, format_words(edit_.added));
    }
    if (!entry.is_default && !loader_variable(machine_, "LoaderEntryDefault").empty()) {
      throw Error(
          "an EFI variable sets the default, and outweighs loader.conf. Run `bootctl set-default \"\"` "
          "first.");
    }
    if (!entry.is_default) {
      edited(menu.loader_conf) = with_default_entry(edited(menu.loader_conf), entry.id);
    }
    edit_install_line();
    return finish();
  }

 private:
  std::string& edited(const fs::path& file) {
    return texts_.try_emplace(file, read_if_present(machine_.path(file)).value_or("")).first->second;
  }

  [[nodiscard]] std::vector<fs::path> grub_default_files() const {
    std::vector<fs::path> files{"/etc/default/grub"};
    for (const auto& name : machine_.list("/etc/default/grub.d")) {
      if (name.ends_with(".cfg")) {
        files.emplace_back("/etc/default/grub.d/" + name);
      }
    }
    return files;
  }

  Strings grub_defaults() {
    Strings texts;
    for (const auto& file : grub_default_files()) {
      texts.push_back(edited(file));
    }
    return texts;
  }

  void set_grub_defaults(const Strings& texts) {
    auto text = texts.begin();
    for (const auto& file : grub_default_files()) {
      edited(file) = *text++;
    }
  }

  void set_variable(const GrubTrial& grub, const std::string& name, const std::string& value) {
    std::string& block = edited(grub.directory() / "grubenv");
    block = with_grub_variable(block.empty() ? empty_grub_env() : block, name, value);
  }

  /// Kernels that are installed later take their line from this file.
  void edit_install_line() {
    if (const auto line = machine_.fact("/etc/kernel/cmdline")) {
      if (const std::string changed = edit_flags(*line, edit_, format_words(edit_.added)); changed != *line) {
        edited("/etc/kernel/cmdline") = changed + "\n";
      }
    }
  }

  [[nodiscard]] Adoption finish() const {
    Adoption adoption;
    for (const auto& [file, text] : texts_) {
      if (auto before = read_if_present(machine_.path(file)); before != text) {
        adoption.changes.push_back({file, std::move(before), text});
      }
    }
    return adoption;
  }

  const Machine& machine_;
  const Kernel& kernel_;
  const FlagEdit& edit_;
  std::map<fs::path, std::string> texts_;
};

}  // namespace

Adoption plan_adoption(const Machine& machine, Method method, const Kernel& kernel, const FlagEdit& edit) {
  AdoptionPlanner planner(machine, kernel, edit);
  if (method == Method::bls) {
    return planner.for_bls();
  }
  if (method == Method::grub) {
    return planner.for_grub();
  }
  return planner.for_systemd_boot();
}

MenuEntry default_entry(const Machine& machine, Method method) {
  const auto entries = readable_entries(machine, method);
  const MenuEntry* const entry = default_of(entries);
  return entry == nullptr ? MenuEntry{} : *entry;
}

Strings grub_generator(const Machine& machine, const fs::path& config) {
  if (machine.has("/usr/sbin/update-grub") && config == "/boot/grub/grub.cfg") {
    return {"update-grub"};
  }
  const bool says_grub2 = machine.has("/usr/sbin/grub2-mkconfig") || machine.has("/boot/grub2");
  return {says_grub2 ? "grub2-mkconfig" : "grub-mkconfig", "-o", config.string()};
}

}  // namespace bootsift
