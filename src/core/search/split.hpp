#pragma once

#include <functional>
#include <optional>

#include "core/search/partition.hpp"

namespace bootsift::engine {

struct SplitQuestion {
  const Partition& partition;
  /// For each cell, the chance that one given commit of it is the culprit.
  std::vector<double> chance_each;
  /// How many commits the first one counts for.
  double first_weight = 1;
  /// For each cell, whether its commits may be chosen.
  std::vector<bool> is_open;
  std::vector<Commit> tested;
  std::vector<Commit> untestable;
  /// What it is worth to test a commit that is bad with this chance.
  std::function<double(double)> worth;
};

struct Split {
  Commit commit = 0;
  double worth = 0;
};

/// The untried commit most worth building, if any divides the suspects. Linear in the size of the history.
std::optional<Split> best_split(const SplitQuestion& question);

}  // namespace bootsift::engine
