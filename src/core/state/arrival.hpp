#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// Works out from a new boot what became of the last one, and whom to blame.
void apply_arrival(State& state, const event::Arrived& arrival);

}  // namespace bootsift
