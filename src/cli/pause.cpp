#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/run_access.hpp"

namespace bootsift {
namespace {

Exit pause_run(const Invocation& call) {
  require_root(call.machine);
  Narrator narrator(call.machine);
  if (!Queue(call.machine, narrator).pause().had_run) {
    say("no run is going");
  }
  mention_trial_flags(call.machine);
  return Exit::done;
}

}  // namespace

CommandSpec pause_command() { return {"pause", "", "disarm and stop, until `continue`", {}, pause_run}; }

}  // namespace bootsift
