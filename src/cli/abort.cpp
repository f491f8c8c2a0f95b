#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/run_access.hpp"

namespace bootsift {
namespace {

Exit abort_runs(const Invocation& call) {
  require_root(call.machine);
  const auto only = run_operand(call);
  if (only) {
    existing_runs(call.machine);
  }
  Narrator narrator(call.machine);
  const auto [had_run, known] = Queue(call.machine, narrator).abort(only, call.has("reboot"));
  if (!had_run) {
    say(known ? fmt::format("no run is going, and {}", describe(*known)) : "that run is already over");
  }
  if (!call.has("reboot") && !only) {
    mention_trial_flags(call.machine);
  }
  return Exit::done;
}

}  // namespace

CommandSpec abort_command() {
  return {"abort",
          "[RUN]",
          "disarm, and end all runs or one; results are kept",
          {{"reboot", "", "in a trial, also reboot to go home"}},
          abort_runs};
}

}  // namespace bootsift
