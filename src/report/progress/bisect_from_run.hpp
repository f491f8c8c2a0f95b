#pragma once

#include "core/state/state.hpp"
#include "report/analysis/bisect_summary.hpp"

namespace bootsift {

/// Where a run's bisection stands, in the user's terms.
BisectSummary summarise_bisection(const State& state);

}  // namespace bootsift
