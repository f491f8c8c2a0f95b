#pragma once

#include "core/base/clock.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Waits until the boot has finished and the CPUs and disks are nearly idle, for `longest` at most, and says
/// whether they were. A machine that does not tell counts as quiet.
bool wait_for_quiet(const Machine& machine, Duration longest);

}  // namespace bootsift
