#pragma once

#include "plan/plan.hpp"
#include "system/machine.hpp"

namespace bootsift {

/// Asks for a reboot, and may return before it happens. It goes through the firmware and the boot loader,
/// unless the kexec method holds a trial.
/// Under `--root`, only the plan's own `reboot` command is ever run.
void request_reboot(const Machine& machine, const BootSettings& settings, const Origin& origin);

}  // namespace bootsift
