#include "boot/kernels.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "run/proposal.hpp"

namespace bootsift {
namespace {

Exit list_kernels(const Invocation& call) {
  const Machine& machine = call.machine;
  const auto entries = readable_entries(machine);
  const auto home = std::ranges::find(entries, true, &MenuEntry::is_default);
  std::vector<Strings> rows{{"RELEASE", "IMAGE", ""}};
  for (const auto& kernel : installed_kernels(machine, entries)) {
    Strings marks;
    if (kernel.release == machine.release()) {
      marks.emplace_back("running");
    }
    if (home != entries.end() ? kernel.image == home->image : kernel.release == find_home(machine).release) {
      marks.emplace_back("home");
    }
    rows.push_back({kernel.release, machine.name_of(kernel.image).string(), join(marks, ", ")});
  }
  print(columns(rows));
  return Exit::done;
}

}  // namespace

CommandSpec kernels_command() {
  return {"kernels", "", "list the kernels that can be booted", {}, list_kernels};
}

}  // namespace bootsift
