#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/proposal_text.hpp"
#include "machine/bench/tuning.hpp"
#include "machine/plan/read_plan.hpp"

namespace bootsift {
namespace {

Exit check_plan(const Invocation& call) {
  Plan plan = parse_plan(read_plan_text(call.operands[0]), call.operands[0]);
  count_cpus_into(plan, call.machine);
  const Proposal proposal = propose(call.machine, plan);
  print(describe_proposal(proposal));
  return report_findings(proposal.findings) ? Exit::done : Exit::failed;
}

}  // namespace

CommandSpec check_command() {
  return {"check", "PLAN", "show what a plan would do, and change nothing", {}, check_plan};
}

}  // namespace bootsift
