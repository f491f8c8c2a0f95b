#pragma once

#include <string>

#include "cli/command.hpp"
#include "core/model/plan.hpp"

namespace bootsift {

struct PlanFile {
  std::string text;
  Plan plan;
};

/// Reads a PLAN operand, and fits it to the machine.
PlanFile plan_operand(const Invocation& call, std::size_t index = 0);

}  // namespace bootsift
