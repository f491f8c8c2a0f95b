#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/report.hpp"
#include "stats/comparison.hpp"
#include "system/text.hpp"

namespace bootsift {

/// What every format says. Its text is raw: each format escapes it in its own way.
struct Analysis {
  Design design;
  /// Pairs on one kernel come first, as they show what a flag costs.
  std::vector<PairComparison> pairs;
  /// One line for each pair, or one that says why there is none.
  Strings answer;
  Strings warnings;
};

Analysis analyse(const ReportInput& input);

std::string_view status_name(ConfigStatus status);

/// "redis", or "redis.get" if the benchmark's name alone does not say which metric is meant.
std::string metric_label(const Results& results, std::size_t metric);

}  // namespace bootsift
