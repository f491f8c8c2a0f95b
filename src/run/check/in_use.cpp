#include "run/check/in_use.hpp"

#include "run/check/expectation.hpp"

namespace bootsift {
namespace {

/// A trial loads these only when it mounts the EFI partition, sets a one-shot or saves a crash log.
constexpr std::string_view loaded_on_demand =
    "autofs4 efi_pstore efivarfs fat vfat nls_ascii nls_cp437 nls_iso8859_1 nls_utf8";

/// One field of each line that is no comment.
Strings column_in(const Machine& machine, const fs::path& file, std::size_t index) {
  Strings column;
  for (const auto& line : split(machine.fact(file).value_or(""), "\n")) {
    if (const Strings fields = split(line); fields.size() > index && !fields[0].starts_with('#')) {
      column.push_back(fields[index]);
    }
  }
  return column;
}

/// What the running kernel has built in may be a module in the plan's kconfig.
Strings built_in_modules(const Machine& machine) {
  Strings names = column_in(machine, "/lib/modules/" + machine.release() + "/modules.builtin", 0);
  for (auto& name : names) {
    name = fs::path(name).stem().string();
  }
  return names;
}

bool needs_btf(const Machine& machine, const Plan& plan) {
  Strings commands;
  for (const auto& each : plan.benchmarks) {
    commands.insert(commands.end(),
                    {each.command, each.init, each.setup, each.ready, each.prepare, each.teardown});
    for (const auto& parameter : each.params) {
      commands.push_back(parameter.second);
    }
  }
  for (const auto& row : plan.rows) {
    commands.push_back(row.setup);
  }
  return machine.fact("/sys/kernel/sched_ext/state") == "enabled" || runs_bpf_tool(join(commands, "\n"));
}

}  // namespace

Strings loaded_modules(const Machine& machine) { return column_in(machine, "/proc/modules", 0); }

Strings out_of_tree_modules(const Machine& machine) {
  Strings names;
  for (const auto& line : split(machine.fact("/proc/modules").value_or(""), "\n")) {
    // A line ends with the module's taints, in brackets, where O is for out-of-tree.
    if (const Strings fields = split(line);
        !fields.empty() && fields.back().starts_with('(') && contains(fields.back(), "O")) {
      names.push_back(fields[0]);
    }
  }
  return names;
}

InUse find_in_use(const Machine& machine, const Plan& plan) {
  constexpr std::size_t file_system_type = 2;
  std::vector<Strings> lists{loaded_modules(machine), built_in_modules(machine), split(loaded_on_demand),
                             column_in(machine, "/proc/mounts", file_system_type),
                             column_in(machine, "/etc/fstab", file_system_type)};
  for (const auto& benchmark : plan.benchmarks) {
    lists.push_back(recall_modules(machine, benchmark).value_or(Strings{}));
  }
  InUse in_use{.btf = needs_btf(machine, plan)};
  for (const auto& list : lists) {
    for (const auto& name : list) {
      in_use.modules.insert(replace_all(name, "-", "_"));
    }
  }
  return in_use;
}

}  // namespace bootsift
