#pragma once

#include "core/state/loop.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// What keeps a number from being given the wrong label: each of these reads the machine back.

/// Why a config can no longer be booted as it was. Files are stamped when this first meets them.
std::optional<event::Withdrawn> check_kernel_files(const State& state, ConfigId config, Recorder& recorder);

/// How the kernel of this trial is not the one that was meant, beyond its release and command line.
std::optional<std::string> kernel_mismatch(const Machine& machine, const State& state);

/// The facts of this trial as they are now, and whether its flags are still in force.
event::Verified read_back_trial(const Machine& machine, const State& state,
                                const std::string& work_directory);

/// Why one of the config's flags or sysctls is not in force.
std::optional<std::string> setting_not_in_force(const Machine& machine, const Config& config);

const Config& trial_config(const State& state);

}  // namespace bootsift
