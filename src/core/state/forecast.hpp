#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// These go by the run so far and, for what it has not yet done, by what was expected at `start`.

/// The time for this trial, with its build, for the rest of a round that it opens, and for the boot home.
Duration time_to_commit_to(const State& state, const Trial& trial);

/// How long a long step may take if the machine is to be home by the deadline.
Duration time_available(const State& state, Timestamp now);

/// The time for this many trials and the boot home, for people to read. An unknown reboot counts as a minute.
Duration time_for_trials(const State& state, int trials);

}  // namespace bootsift
