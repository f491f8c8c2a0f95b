#pragma once

#include <functional>

#include "core/model/boot_request.hpp"
#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Asks for a reboot, and may return before it happens. It goes through the firmware and the boot loader,
/// unless the kexec method holds a trial. Under `--root`, only the plan's own `reboot` command is ever run.
///
/// A refusal is told to `say`, and the request is repeated after growing waits, the last time past
/// inhibitors. On the way home the system's own reboot is then forced. Throws an Error if all of that fails.
void request_reboot(const Machine& machine, const BootSettings& settings, const Origin& origin,
                    Destination destination, const std::function<void(const std::string&)>& say);

}  // namespace bootsift
