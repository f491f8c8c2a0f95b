#pragma once

#include "core/kernel/trial_line.hpp"
#include "core/model/findings.hpp"
#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// The flags that turn a crash or a stuck boot into a reboot, and leave a healthy trial alone, however slow.
/// They are the same in every config. `varied` is every word that some config sets.
Words safety_flags(const Machine& machine, const BootSettings& settings, const Words& home,
                   const Words& varied);

/// In a trial, puts back in /proc/sys what the safety flags set and sysctl.d has changed since. A config's
/// own flag keeps the last say. What is missing or cannot be written is passed over.
void restore_safety_settings(const Machine& machine, const Words& safety_flags) noexcept;

/// Flags that hold off this machine's package and maintenance timers, for that boot only.
Words timer_masks(const Machine& machine);

/// Lists which failures this machine would survive in every config, and which would need a person.
void inspect_survival(const Machine& machine, const BootSettings& settings, const LineRecipe& recipe,
                      Findings& findings);

}  // namespace bootsift
