#pragma once

#include <vector>

#include "core/base/text.hpp"
#include "core/stats/comparison.hpp"
#include "report/analysis/report.hpp"

namespace bootsift {

/// A line for each pair, such as "pti=on: 2 of 3 benchmarks worse, 8.6% slower overall". With no pair, one
/// line that says why.
Answer answer_lines(const ReportInput& input, const std::vector<PairComparison>& pairs);

}  // namespace bootsift
