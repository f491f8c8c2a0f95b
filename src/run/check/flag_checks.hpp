#pragma once

#include "core/model/findings.hpp"
#include "core/state/events.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Finds flags that are mistyped, that would break a command line, or that cannot make a difference.
void inspect_flags(const Machine& machine, const Plan& plan, const RunSpec& spec, Findings& findings);

}  // namespace bootsift
