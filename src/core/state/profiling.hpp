#pragma once

#include "core/search/profile_choice.hpp"
#include "core/state/state.hpp"

namespace bootsift {

/// A run ends by booting each side of its largest changes once more, to run their benchmarks under perf.
/// Nothing that happens in such a boot touches the results: it gives no sample, and blames no config.

/// Empty if the run makes no profiles.
std::vector<ProfileSubject> profile_subjects(const State& state);

/// The boots that those subjects still need, in order.
std::vector<Trial> profile_trials(const State& state);

/// How many such boots a run can have, if nothing goes wrong.
int most_profile_trials(const RunSpec& spec);

void apply_profile_end(State& state, const event::ProfileEnded& ended);

/// Ends every profile that this trial still had to make.
void abandon_profiles(State& state, const std::string& reason);

}  // namespace bootsift
