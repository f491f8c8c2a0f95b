#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/plan_operand.hpp"
#include "cli/proposal_text.hpp"

namespace bootsift {
namespace {

Exit check_plan(const Invocation& call) {
  const Plan plan = plan_operand(call).plan;
  const Proposal proposal = propose(call.machine, plan);
  print(describe_proposal(proposal));
  return report_findings(proposal.findings) ? Exit::done : Exit::failed;
}

}  // namespace

CommandSpec check_command() {
  return {"check", "PLAN", "show what a plan would do, and change nothing", {}, check_plan};
}

}  // namespace bootsift
