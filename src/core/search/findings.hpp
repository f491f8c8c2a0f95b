#pragma once

#include "core/search/ancestry.hpp"
#include "core/search/posterior.hpp"

namespace bootsift::engine {

inline Point point_at(const std::optional<Commit>& commit) { return commit ? Point{*commit} : Point{}; }

/// A step that passed the blind test.
struct Finding {
  /// Found, likely or range.
  BisectAnswer::Outcome outcome = BisectAnswer::Outcome::found;
  std::vector<Commit> members;
  /// The tested points on either side.
  Point before;
  Point after;
  std::optional<LogChange> step;
  /// Known also where `step` is not, as when the bad side times out.
  double size = 0;
  /// The commits whose kernels have it.
  CommitSet reach;
};

/// What has come of the stretches of a history that are done with.
struct Findings {
  /// The largest first.
  std::vector<Finding> steps;
  /// Those that rise, and of which no more could be learnt.
  std::vector<Stretch> unsolved;
  /// Those that rise by less than the margin, plainly or only as parts of a larger rise.
  std::vector<Stretch> gentle;
  std::vector<Stretch> nearly_flat;

  void add(Finding finding);
  /// Fills in the final verdict. Only the surest kind of step is named, and the others go to the rest.
  void conclude(BisectAnswer& answer, double confidence) const;
};

}  // namespace bootsift::engine
