#include "machine/loaders/kernels.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/base/error.hpp"
#include "run/check/proposal.hpp"

namespace bootsift {
namespace {

/// In the form of `grubby --info=ALL`, with variables expanded.
std::string entry_details(const Machine& machine, const MenuEntry& entry, std::size_t index) {
  Words arguments = entry.options;
  std::erase_if(arguments, [](const std::string& word) { return word.starts_with("root="); });
  Strings initrds;
  for (const auto& initrd : entry.initrds) {
    initrds.push_back(machine.name_of(initrd).string());
  }
  return fmt::format(
      "\nindex={}\nkernel=\"{}\"\nargs=\"{}\"\nroot=\"{}\"\ninitrd=\"{}\"\ntitle=\"{}\"\nid=\"{}\"\n", index,
      machine.name_of(entry.image).string(), format_words(arguments),
      last_value(entry.options, "root").value_or(""), join(initrds, " "), entry.title, entry.id);
}

/// Nothing in a trial of a run that this user may not read.
std::optional<std::string> home_release(const Machine& machine) {
  try {
    return find_home(machine).release;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Exit list_kernels(const Invocation& call) {
  const Machine& machine = call.machine;
  const auto entries = readable_entries(machine);
  const MenuEntry* const home = default_of(entries);
  std::vector<Strings> rows{{"RELEASE", "IMAGE", ""}};
  for (const auto& kernel : installed_kernels(machine, entries)) {
    Strings marks;
    if (kernel.release == machine.release()) {
      marks.emplace_back("running");
    }
    const bool is_home =
        home != nullptr ? kernel.image == home->image : kernel.release == home_release(machine);
    if (is_home) {
      marks.emplace_back("home");
    }
    rows.push_back({kernel.release.empty() ? "unknown" : kernel.release,
                    machine.name_of(kernel.image).string(), join(marks, ", ")});
  }
  print(columns(rows));
  const bool has_entry_files =
      std::ranges::any_of(entries, [](const MenuEntry& entry) { return !entry.file.empty(); });
  if (has_entry_files || call.has("entries")) {
    for (std::size_t index = 0; index < entries.size(); ++index) {
      print(entry_details(machine, entries[index], index));
    }
  }
  return Exit::done;
}

}  // namespace

CommandSpec kernels_command() {
  return {"kernels",
          "",
          "list the kernels that can be booted",
          {{"entries", "", "show every menu entry too, as it does where entries are files"}},
          list_kernels};
}

}  // namespace bootsift
