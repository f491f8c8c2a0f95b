#pragma once

#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Settles what a plan leaves to the machine, once, so that it is the same for every config: "one per CPU",
/// the meter of `idle-power`, and the axis of `mitigations = "each"`.
void fit_to_machine(Plan& plan, const Machine& machine);

}  // namespace bootsift
