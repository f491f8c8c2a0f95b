#pragma once

#include "core/model/findings.hpp"
#include "core/model/stored_plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Logs in to [build] host as the run will after a reboot, and looks at what is there. It writes nothing
/// there.
void inspect_builder(const Machine& machine, const StoredPlan& plan, Findings& findings);

}  // namespace bootsift
