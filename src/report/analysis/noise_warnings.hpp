#pragma once

#include "core/base/text.hpp"
#include "core/model/results.hpp"

namespace bootsift {

/// Stalls, drift and two-mode results, each with advice.
Strings noise_warnings(const Results& results, const Strings& labels);

}  // namespace bootsift
