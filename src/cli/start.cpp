#include "cli/console.hpp"
#include "cli/proposal_text.hpp"
#include "cli/run_access.hpp"
#include "plan/read_plan.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

Exit start_plan(const Invocation& call) {
  const std::string text = read_plan_text(call.operands[0]);
  const Plan plan = parse_plan(text, call.operands[0]);
  require_root(call.machine);
  const Proposal proposal = propose(call.machine, plan);
  tell(describe_proposal(proposal, plan));
  if (!report_findings(proposal.findings)) {
    return Exit::failed;
  }
  if (!call.has("yes") && !confirm("\nThe machine will reboot by itself until the run is over. Start?")) {
    throw Error("nothing was started.");
  }
  catch_stop_signals();
  Narrator narrator(call.machine);
  const auto [run, end] = Queue(call.machine, narrator).start(proposal, plan, text);
  if (end == Queue::End::busy) {
    say(fmt::format("run {} is queued, and waits its turn. See `bootsift status`.", run));
  }
  return exit_for(end);
}

}  // namespace

CommandSpec start_command() {
  return {"start",
          "PLAN",
          "queue a plan, and reboot into its first trial",
          {{"yes", "", "do not ask first"}},
          start_plan};
}

}  // namespace bootsift
