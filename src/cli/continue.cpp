#include "cli/run_access.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

Exit continue_run(const Invocation& call) {
  require_root(call.machine);
  existing_store(call.machine);
  catch_stop_signals();
  Narrator narrator(call.machine);
  return exit_for(
      Queue(call.machine, narrator).carry_on(run_operand(call), {moment_option(call, "deadline")}));
}

}  // namespace

CommandSpec continue_command() {
  return {"continue",
          "[RUN]",
          "carry on with a run that is paused or has stopped",
          {{"deadline", "TIME", "be home by then: 07:00, or 8h"}},
          continue_run};
}

}  // namespace bootsift
