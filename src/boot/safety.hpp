#pragma once

#include "boot/findings.hpp"
#include "plan/plan.hpp"
#include "system/machine.hpp"

namespace bootsift {

/// The flags that turn a crash or a stuck boot into a reboot. They are the same in every config.
Words safety_flags(const BootSettings& settings);

/// Flags that hold off this machine's package and maintenance timers, for that boot only.
Words timer_masks(const Machine& machine);

/// Lists which failures this machine would survive, and which would need a person.
void inspect_survival(const Machine& machine, const BootSettings& settings, Findings& findings);

}  // namespace bootsift
