#pragma once

#include <string>

#include "cli/command.hpp"
#include "core/model/plan.hpp"

namespace bootsift {

struct PlanFile {
  std::string text;
  Plan plan;
};

/// Reads the PLAN operand, and turns its "one per CPU" into this machine's number.
PlanFile plan_operand(const Invocation& call);

}  // namespace bootsift
