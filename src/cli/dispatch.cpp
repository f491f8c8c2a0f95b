#include "cli/dispatch.hpp"

#include <algorithm>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "core/base/error.hpp"
#include "run/queue/upgrade.hpp"

namespace bootsift {
namespace {

std::vector<CommandSpec> all_commands() {
  return {init_command(),  kernels_command(), benchmarks_command(), check_command(),    try_command(),
          start_command(), status_command(),  pause_command(),      continue_command(), mark_command(),
          abort_command(), report_command(),  compare_command(),    history_command(),  adopt_command(),
          runs_command(),  clean_command(),   resume_command(),     workload_command(), probe_command()};
}

std::string overview(const std::vector<CommandSpec>& commands) {
  std::string text =
      "Measures and bisects Linux kernels and boot flags, over unattended reboots.\n\n"
      "Usage: bootsift [--root DIR] COMMAND [--help]\n\n";
  for (const auto& command : commands) {
    if (!command.summary.empty()) {
      text += fmt::format("  {:<17} {}\n", command.name + " " + command.operands, command.summary);
    }
  }
  return text +
         "\n  --root DIR        treat DIR as the machine: nothing outside it is changed\n"
         "  --version         print the version\n";
}

Exit dispatch(Strings arguments) {
  const auto commands = all_commands();
  const Machine machine = take_root(arguments);
  const std::string name = arguments.empty() ? "" : arguments.front();
  // A built-in benchmark is being measured.
  if (!is_one_of(name, {"workload", "probe"})) {
    const bool closed_old_runs = upgrade_state(machine);
    if (closed_old_runs) {
      say("what an earlier release had left open to other users is now closed. Reading those runs needs "
          "sudo");
    }
  }
  if (is_one_of(name, {"--help", "-h", "help", "--version"})) {
    print(name == "--version" ? "bootsift " BOOTSIFT_VERSION "\n" : overview(commands));
    return Exit::done;
  }
  if (arguments.empty()) {
    tell(overview(commands));
    return Exit::bad_input;
  }
  const auto command = std::ranges::find(commands, name, &CommandSpec::name);
  if (command == commands.end()) {
    const Strings names = names_of(commands);
    throw InputError("there is no command '{}'.{} `bootsift --help` lists them.", name,
                     suggestion(name, names));
  }
  const Invocation call = parse_arguments(*command, machine, arguments);
  if (call.has("help")) {
    print(command_help(*command));
    return Exit::done;
  }
  return command->run(call);
}

}  // namespace

Exit run_command_line(const Strings& arguments) {
  try {
    return dispatch(arguments);
  } catch (const InputError& error) {
    complain(error.what());
    return Exit::bad_input;
  } catch (const std::exception& error) {
    complain(error.what());
  } catch (const Interrupted&) {
    say("stopped");
  }
  return Exit::failed;
}

}  // namespace bootsift
