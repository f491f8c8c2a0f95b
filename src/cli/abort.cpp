#include "cli/console.hpp"
#include "cli/run_access.hpp"

namespace bootsift {
namespace {

Exit abort_runs(const Invocation& call) {
  require_root(call.machine);
  Narrator narrator(call.machine);
  if (Queue(call.machine, narrator).abort(run_operand(call), false).empty()) {
    say("no run is going");
  }
  return Exit::done;
}

}  // namespace

CommandSpec abort_command() {
  return {"abort", "", "disarm, and end all runs; results are kept", {}, abort_runs};
}

}  // namespace bootsift
