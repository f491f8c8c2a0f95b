#pragma once

#include <functional>

#include "cli/dispatch.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// One call of a command, as the user typed it.
struct Invocation {
  Machine machine;
  Strings operands;
  /// The options that were given. A switch has an empty value.
  std::map<std::string, std::string> options;

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  [[nodiscard]] std::optional<std::string> option(const std::string& name) const {
    return has(name) ? std::optional(options.at(name)) : std::nullopt;
  }
};

struct OptionSpec {
  std::string name;
  /// What its value is called in the help. Empty for a switch.
  std::string value;
  std::string help;
};

struct CommandSpec {
  std::string name;
  /// As the help shows them, and so also their number: "PLAN", "[RUN]", "FILE...".
  std::string operands;
  /// Empty for a command that only bootsift itself calls.
  std::string summary;
  std::vector<OptionSpec> options;
  std::function<Exit(const Invocation&)> run;
};

CommandSpec abort_command();
CommandSpec adopt_command();
CommandSpec benchmarks_command();
CommandSpec check_command();
CommandSpec clean_command();
CommandSpec compare_command();
CommandSpec continue_command();
CommandSpec history_command();
CommandSpec init_command();
CommandSpec kernels_command();
CommandSpec mark_command();
CommandSpec pause_command();
CommandSpec probe_command();
CommandSpec report_command();
CommandSpec resume_command();
CommandSpec runs_command();
CommandSpec start_command();
CommandSpec status_command();
CommandSpec try_command();
CommandSpec workload_command();

}  // namespace bootsift
