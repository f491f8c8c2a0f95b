#pragma once

#include "core/model/findings.hpp"
#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Refuses a path that a reboot would wipe. `what` names it for the reader.
void require_lasting(const Machine& machine, const fs::path& path, std::string_view what, Findings& findings);

/// Finds whether the plan's programs, users and directories will be there, and safe to use, after a reboot.
void inspect_plan(const Machine& machine, const Plan& plan, Findings& findings);

}  // namespace bootsift
