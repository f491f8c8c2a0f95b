#include "cli/plan_operand.hpp"

#include "machine/plan/read_plan.hpp"
#include "run/check/fitting.hpp"

namespace bootsift {

PlanFile plan_operand(const Invocation& call, std::size_t index) {
  const fs::path file = call.operands.at(index);
  const std::string text = read_plan_text(file);
  Plan plan = parse_plan(text, file);
  fit_to_machine(plan, call.machine);
  return {text, std::move(plan)};
}

}  // namespace bootsift
