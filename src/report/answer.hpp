#pragma once

#include <vector>

#include "report/report.hpp"
#include "stats/comparison.hpp"
#include "system/text.hpp"

namespace bootsift {

/// A line for each pair, such as "pti=on: 2 of 3 benchmarks worse, 8.6% slower overall". With no pair, one
/// line that says why.
Strings answer_lines(const ReportInput& input, const std::vector<PairComparison>& pairs);

}  // namespace bootsift
