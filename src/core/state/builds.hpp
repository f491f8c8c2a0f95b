#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// What the end of a build means for its config.

void apply_build_end(State& state, const event::BuildBegan& build, const event::BuildEnded& ended);

/// The machine went down, or bootsift was killed, while it built.
void note_cut_build(State& state, const event::BuildBegan& build);

/// Whether this is a bisection whose ends came out as the same kernel.
bool has_one_kernel_at_both_ends(const State& state);

}  // namespace bootsift
