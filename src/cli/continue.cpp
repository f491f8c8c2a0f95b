#include "cli/narrator.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

Exit continue_run(const Invocation& call) {
  require_root(call.machine);
  existing_runs(call.machine);
  constexpr int most_boots = 10'000;
  const auto boots = to_integer(call.option("boots").value_or("0"));
  if (call.has("boots") && (boots < 1 || boots > most_boots)) {
    throw InputError("--boots takes a whole number from 1 to {}.", most_boots);
  }
  catch_every_ending_signal();
  Narrator narrator(call.machine);
  return exit_for(
      Queue(call.machine, narrator)
          .carry_on(run_operand(call), {moment_option(call, "deadline"), static_cast<int>(*boots)}));
}

}  // namespace

CommandSpec continue_command() {
  return {"continue",
          "[RUN]",
          "carry on with a run that is paused, or add boots to one",
          {{"deadline", "TIME", "be home by then: 07:00, or 8h"},
           {"boots", "N", "for a finished matrix: how many more a config"}},
          continue_run};
}

}  // namespace bootsift
