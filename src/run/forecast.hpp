#pragma once

#include "run/state.hpp"

namespace bootsift {

/// Going by the run so far: the time for this trial, with its build, and for the boot home.
Duration time_to_commit_to(const State& state, const Trial& trial);

/// How long a long step may take if the machine is to be home by the deadline.
Duration time_available(const State& state, Timestamp now);

}  // namespace bootsift
