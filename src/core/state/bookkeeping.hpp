#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// The changes of state that several events share.

void add_config(State& state, const Config& config);

/// No more boots for this config. What it has already measured stands.
void retire_config(State& state, ConfigId config, ConfigStatus status, const std::string& reason);

void note_benchmark_failure(State& state, ConfigId config, std::size_t benchmark, const std::string& reason);

void conclude(State& state, const event::Concluded& conclusion);

}  // namespace bootsift
