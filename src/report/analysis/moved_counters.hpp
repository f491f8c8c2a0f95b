#pragma once

#include "core/stats/comparison.hpp"

namespace bootsift {

/// One of the kernel's counters, or an unjudged metric, that differs clearly between two configs.
struct MovedCounter {
  ConfigPair pair;
  std::string benchmark;
  std::string name;
  /// Such as "an execution", "a second" or "% of the time".
  std::string unit;
  /// The medians of the boots.
  double from = 0;
  double to = 0;
};

/// The largest first.
std::vector<MovedCounter> moved_counters(const Results& results, const PairComparison& pair);

}  // namespace bootsift
