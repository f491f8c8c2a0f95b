#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// What the plan's commands are told of the run and, in a trial, of its config.
Variables run_variables(const State& state);

/// What went wrong in the run, a line each and at most ten. Empty if nothing did.
std::string failure_summary(const State& state);

}  // namespace bootsift
