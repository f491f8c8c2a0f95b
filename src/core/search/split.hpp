#pragma once

#include <functional>
#include <optional>

#include "core/search/partition.hpp"

namespace bootsift::engine {

struct SplitQuestion {
  const Partition& partition;
  /// Each commit's weight before any boot.
  const std::vector<double>& prior;
  /// For each cell, the chance that a commit of weight 1 in it is the culprit.
  std::vector<double> chance_each;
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

/// A guess at each commit's chance of being testable. Breakage comes in runs, so the chance is low near an
/// untestable commit and lower between two, unless a tested commit lies in the way.
std::vector<double> chances_of_testing(const Parents& parents, const std::vector<Commit>& tested,
                                       const std::vector<Commit>& untestable);

}  // namespace bootsift::engine
