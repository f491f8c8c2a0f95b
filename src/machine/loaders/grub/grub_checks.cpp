#include "machine/loaders/grub/grub_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/loaders/loader_checks.hpp"
#include "machine/system/process.hpp"

namespace bootsift {
namespace {

void inspect_custom_hook(const GrubMenu& menu, const std::string& config, Findings& findings) {
  const auto hook = std::ranges::find_if(menu.commands, [](const Strings& words) {
    return words.size() > 1 && is_one_of(words[0], {"source", "."}) && words[1].ends_with("/custom.cfg");
  });
  const auto sets_default = [](const Strings& words) { return words.back().starts_with("default="); };
  if (hook == menu.commands.end()) {
    findings.refusals.push_back(
        fmt::format("{} does not read custom.cfg, so a trial would never boot. Restore "
                    "/etc/grub.d/41_custom and run grub-mkconfig, or add the line "
                    "`source $prefix/custom.cfg` at its end.",
                    config));
  } else if (std::any_of(hook, menu.commands.end(), sets_default)) {
    findings.refusals.push_back(
        fmt::format("{} sets `default` after it reads custom.cfg, so a trial would never boot. Give the "
                    "script in /etc/grub.d that does so a number below 41, and run grub-mkconfig.",
                    config));
  }
}

bool needs_password(const GrubMenu& menu, std::size_t index) {
  Variables variables = menu.variables;
  const GrubItem& item = menu.items.at(index);
  // SUSE lifts the restriction from all entries with one variable.
  return !variables["superusers"].empty() && variables["unrestricted_menu"] != "y" &&
         (!item.is_unrestricted || (item.parent && needs_password(menu, *item.parent)));
}

/// Home is whatever the default entry boots.
void inspect_grub_home(const Machine& machine, const GrubSetup& setup, Findings& findings) {
  const auto index = default_grub_item(setup.menu);
  if (!index || !setup.style) {
    return;
  }
  const GrubItem& item = setup.menu.items[*index];
  const MenuEntry* const home = default_of(setup.entries);
  if (needs_password(setup.menu, *index)) {
    findings.waits_for_person.push_back(fmt::format(
        "GRUB asks for a password to boot its default entry, '{}'. Mark that entry --unrestricted",
        item.title));
  }
  if (std::ranges::any_of(item.commands,
                          [](const Strings& words) { return words[0].starts_with("multiboot"); })) {
    findings.warnings.push_back(fmt::format(
        "the default entry, '{}', starts a hypervisor or tboot first. Trials boot without it", item.title));
  } else if (home == nullptr) {
    findings.waits_for_person.push_back(fmt::format(
        "GRUB's default entry, '{}', is not this system, so a run would end there. Change GRUB_DEFAULT",
        item.title));
  } else if (!is_present(home->image)) {
    // A stand-in for a machine need not hold every kernel.
    (machine.is_real() ? findings.waits_for_person : findings.cautions)
        .push_back(fmt::format("GRUB's default entry boots {}, which is missing. Run grub-mkconfig",
                               machine.name_of(home->image).string()));
  }
}

}  // namespace

void inspect_grub(const Machine& machine, const fs::path& directory, const GrubSetup& setup,
                  Findings& findings) {
  const std::string config = (directory / "grub.cfg").string();
  inspect_custom_hook(setup.menu, config, findings);
  inspect_grub_home(machine, setup, findings);
  inspect_default_entry(setup.entries, parse_words(machine.command_line()), findings);
  require_writable(machine, directory, findings);
  if (!setup.style) {
    findings.refusals.push_back(
        fmt::format("no entry in {} boots a kernel from /boot, so there is none to model a "
                    "trial on. Mount /boot, or run grub-mkconfig.",
                    config));
  }
  if (!has_timeout(setup.menu)) {
    findings.waits_for_person.push_back(fmt::format(
        "the menu of {} has no timeout, and waits for a key. Set GRUB_TIMEOUT and run grub-mkconfig",
        config));
  } else if (setup.waits_after_failure) {
    findings.not_survived.emplace_back(
        "a power cut while home is booting: recordfail then makes the menu wait for a key; set "
        "GRUB_RECORDFAIL_TIMEOUT");
  }
  const auto unlocks = [](const Strings& words) { return words[0] == "cryptomount"; };
  if (std::ranges::any_of(setup.menu.commands, unlocks) ||
      (setup.style && std::ranges::any_of(setup.style->prelude, unlocks))) {
    findings.waits_for_person.emplace_back(
        "GRUB asks for a passphrase to read /boot. Move /boot to a plain partition");
  }
  if (const fs::path custom = machine.path(directory / "custom.cfg");
      !read_fact(custom).value_or("").empty()) {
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
