#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/plan_operand.hpp"
#include "cli/proposal_text.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

std::vector<Proposal> proposals_for(const Invocation& call) {
  std::vector<PlanFile> files;
  files.reserve(call.operands.size());
  for (std::size_t index = 0; index < call.operands.size(); ++index) {
    files.push_back(plan_operand(call, index));
  }
  require_root(call.machine);
  const auto not_before = moment_option(call, "at");
  const bool has_deadline = moment_option(call, "deadline").has_value();
  std::vector<Proposal> proposals;
  for (auto& [text, plan] : files) {
    if (has_deadline) {
      plan.measure.deadline = call.options.at("deadline");
    }
    proposals.emplace_back(propose(call.machine, plan, not_before)).plan_text = text;
  }
  share_deadline(proposals);
  return proposals;
}

Exit start_plans(const Invocation& call) {
  const std::vector<Proposal> proposals = proposals_for(call);
  bool may_start = true;
  for (const auto& proposal : proposals) {
    tell((&proposal == &proposals.front() ? "" : "\n") + describe_proposal(proposal));
    may_start = report_findings(proposal.findings) && may_start;
  }
  if (!may_start) {
    return Exit::failed;
  }
  if (!call.has("yes") && !confirm("\nThe machine will reboot by itself until the run is over. Start?")) {
    throw Error("nothing was started.");
  }
  catch_every_ending_signal();
  Narrator narrator(call.machine);
  const auto [runs, end] = Queue(call.machine, narrator).start(proposals);
  for (const int run : runs) {
    if (end == Queue::End::busy ||
        (run != runs.front() && end != Queue::End::finished && end != Queue::End::failed)) {
      say(fmt::format("run {} is queued, and waits its turn. See `bootsift status`.", run));
    }
  }
  return exit_for(end);
}

}  // namespace

CommandSpec start_command() {
  return {"start",
          "PLAN...",
          "queue plans, and reboot into the first trial",
          {{"yes", "", "do not ask first"},
           {"at", "TIME", "wait until then: 22:00, or 3h"},
           {"deadline", "TIME", "be home by then, whatever the plans say: 07:00, or 8h"}},
          start_plans};
}

}  // namespace bootsift
