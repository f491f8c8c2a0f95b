#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// These go by the run so far and, for what it has not yet done, by what was expected at `start`.

/// The time for this trial, with its build, for the rest of a round that it opens, and for the boot home.
Duration time_to_commit_to(const State& state, const Trial& trial);

/// How long a long step may take if the machine is to be home by the deadline.
Duration time_available(const State& state, Timestamp now);

/// When a run that begins now must end, to leave the runs behind it their part of the time. All get equal
/// parts, but one that needs less than that leaves the rest to the others.
Timestamp end_of_share(const SharedDeadline& shared, Timestamp now);

/// The time that these profiles' boots take.
Duration time_for_profiles(const State& state, const std::vector<Trial>& trials);

/// The time for this many trials and the boot home, for people to read. An unknown reboot counts as a minute.
Duration time_for_trials(const State& state, int trials);

}  // namespace bootsift
