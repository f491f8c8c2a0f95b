#pragma once

#include "core/state/events.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Notes how long a benchmark took under `try`, where this user may write. Failing to is no error.
void remember_duration(const Machine& machine, const Benchmark& benchmark, Duration took);

/// From `try`, and from the reboots of this machine's latest runs.
Expectation expectation_for(const Machine& machine, const Plan& plan);

}  // namespace bootsift
