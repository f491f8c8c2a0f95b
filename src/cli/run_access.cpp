#include "cli/run_access.hpp"

#include <ranges>

#include "boot/notices.hpp"
#include "cli/console.hpp"
#include "report/analysis.hpp"
#include "report/from_run.hpp"
#include "report/status.hpp"
#include "run/rescue.hpp"
#include "system/error.hpp"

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
  const Store store = existing_store(machine);
  const auto runs = store.runs();
  for (const int run : std::views::reverse(runs)) {
    if (store.load(run).spec.name == given) {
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

Store existing_store(const Machine& machine) {
  auto store = Store::open(machine);
  if (!store || store->runs().empty()) {
    throw Error("there are no runs yet. `bootsift init` writes a plan, and `bootsift start` runs it.");
  }
  return *store;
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

void Narrator::recorded(const State& state, const Event& event) {
  if (const auto line = narration(state, event)) {
    say(*line);
  }
  if (std::holds_alternative<event::Arrived>(event) || state.closed) {
    set_login_notice(machine_, login_notice(state));
  }
}

void Narrator::halted(const State& state) {
  say(fmt::format("run {} is paused, and the machine is not armed. `bootsift continue` carries on.",
                  state.id));
  set_login_notice(machine_, login_notice(state));
}

void Narrator::save_reports(const State& state) {
  try {
    const ReportInput input = report_input(state);
    const fs::path directory = run_directory(machine_, state.id);
    const Analysis analysis = analyse(input);
    write_file(directory / "report.json", json_report(input, analysis));
    write_file(directory / "report.html", html_report(input, analysis));
    if (const std::string log = input.bisect ? replay_log(*input.bisect) : ""; !log.empty()) {
      write_file(directory / "bisect.log", log);
    }
    write_file(directory / "report.txt", text_report(input, analysis));
  } catch (const std::exception& error) {
    warn(fmt::format("{}. The results are kept: `bootsift report {}` prints them.", error.what(), state.id));
  }
}

void Narrator::say(const std::string& message) { bootsift::say(message); }

}  // namespace bootsift
