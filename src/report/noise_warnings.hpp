#pragma once

#include "stats/results.hpp"
#include "system/text.hpp"

namespace bootsift {

/// Stalls, drift and two-mode results, each with advice.
Strings noise_warnings(const Results& results, const Strings& labels);

}  // namespace bootsift
