#pragma once

#include "core/state/events.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Notes how long a benchmark took under `try`, and the modules that were loaded meanwhile, where this user
/// may write. Failing to is no error.
void remember_try(const Machine& machine, const Benchmark& benchmark, Duration took, const Strings& modules);

/// Nothing if the benchmark has not been tried.
std::optional<Strings> recall_modules(const Machine& machine, const Benchmark& benchmark);

/// The mean time of a build in the latest run that built from the same kconfig, trimmed alike.
std::optional<Duration> earlier_build_time(const Machine& machine, const BuildSpec& build);

/// From `try`, and from the reboots of this machine's latest runs.
Expectation expectation_for(const Machine& machine, const Plan& plan);

}  // namespace bootsift
