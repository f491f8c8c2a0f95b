#include "cli/run_access.hpp"

#include <ranges>

#include "cli/console.hpp"
#include "core/base/error.hpp"
#include "run/queue/rescue.hpp"

namespace bootsift {

void require_root(const Machine& machine) {
  if (machine.is_real() && ::geteuid() != 0) {
    throw Error("this changes how the machine boots, and needs root. Run it with sudo.");
  }
}

std::optional<int> run_operand(const Invocation& call) {
  return run_named(call.machine, call.operands.empty() ? std::nullopt : std::optional(call.operands[0]));
}

std::optional<int> run_named(const Machine& machine, const std::optional<std::string>& name) {
  if (!name) {
    return std::nullopt;
  }
  const std::string& given = *name;
  if (const auto number = to_integer(given); number && std::in_range<int>(*number)) {
    return static_cast<int>(*number);
  }
  const RunReader reader = existing_runs(machine);
  const auto runs = reader.runs();
  for (const int run : std::views::reverse(runs)) {
    if (reader.may_read(run) && reader.load(run).spec.name == given) {
      return run;
    }
  }
  throw InputError("there is no run '{}'. Give a number or a name from `bootsift runs`.", given);
}

std::optional<Timestamp> moment_option(const Invocation& call, const std::string& name) {
  const auto moment = parse_moment(call.option(name).value_or(""), wall_clock());
  if (call.has(name) && !moment) {
    throw InputError("--{} takes a time of day such as 07:00, or a length of time such as 8h.", name);
  }
  return moment;
}

RunReader existing_runs(const Machine& machine) {
  RunReader reader(machine);
  if (reader.runs().empty()) {
    throw Error("there are no runs yet. `bootsift init` writes a plan, and `bootsift start` runs it.");
  }
  return reader;
}

InputError unknown_config(const std::string& name, const Strings& names) {
  return InputError("there is no config '{}'.{} The configs are: '{}'.", name, suggestion(name, names),
                    join(names, "', '"));
}

Exit exit_for(Queue::End end) {
  if (end == Queue::End::left_to_service) {
    say("the boot service has taken over, and you can log out. See `bootsift status`.");
  }
  return end == Queue::End::failed ? Exit::failed : Exit::done;
}

void mention_trial_flags(const Machine& machine) {
  if (is_in_trial(machine)) {
    warn(fmt::format(
        "this boot is a trial: kernel {} and its flags are still in force. Any reboot goes home.\n  {}",
        machine.release(), machine.command_line()));
  }
}

}  // namespace bootsift
