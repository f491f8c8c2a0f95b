#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/plan_operand.hpp"
#include "cli/proposal_text.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

Exit start_plan(const Invocation& call) {
  const auto [text, plan] = plan_operand(call);
  require_root(call.machine);
  const Proposal proposal = propose(call.machine, plan, moment_option(call, "at"));
  tell(describe_proposal(proposal));
  if (!report_findings(proposal.findings)) {
    return Exit::failed;
  }
  if (!call.has("yes") && !confirm("\nThe machine will reboot by itself until the run is over. Start?")) {
    throw Error("nothing was started.");
  }
  catch_every_ending_signal();
  Narrator narrator(call.machine);
  const auto [run, end] = Queue(call.machine, narrator).start(proposal, text);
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
          {{"yes", "", "do not ask first"}, {"at", "TIME", "wait until then: 22:00, or 3h"}},
          start_plan};
}

}  // namespace bootsift
