#include "cli/plan_operand.hpp"

#include "machine/bench/tuning.hpp"
#include "machine/plan/read_plan.hpp"

namespace bootsift {

PlanFile plan_operand(const Invocation& call) {
  const fs::path file = call.operands.at(0);
  const std::string text = read_plan_text(file);
  Plan plan = parse_plan(text, file);
  count_cpus_into(plan, call.machine);
  return {text, std::move(plan)};
}

}  // namespace bootsift
