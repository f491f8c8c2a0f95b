#pragma once

#include "report/bisect_summary.hpp"
#include "run/state.hpp"

namespace bootsift {

/// Where a run's bisection stands, in the user's terms.
BisectSummary summarise_bisection(const State& state);

}  // namespace bootsift
