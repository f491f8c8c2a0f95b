#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// Turns what happened to a config into what it means for a bisection. In a matrix, these do nothing.

void observe_untestable(State& state, ConfigId config);
void observe_boot(State& state, ConfigId config, bool booted);
void observe_benchmark(State& state, ConfigId config, const event::BenchmarkEnded& ended);
/// The benchmark or test ran out of time, or took the machine down.
void observe_hang(State& state, ConfigId config, const std::string& how);
/// It came out as the very kernel of `original`.
void observe_duplicate(State& state, ConfigId config, ConfigId original);

}  // namespace bootsift
