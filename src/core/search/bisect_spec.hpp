#pragma once

#include "core/model/candidates.hpp"
#include "core/search/evidence.hpp"

namespace bootsift {

/// A bisection as it was fixed at `start`.
struct BisectSpec {
  BisectSettings settings;
  Candidates candidates;
  /// From the plan: further good revisions, `skip` and `log`.
  std::vector<Mark> marks;
  /// The plan's `suspects`.
  std::vector<std::uint32_t> favourites;
  /// For the coin of the blind test. Nothing in a run of format 1, which named its culprit without that test.
  std::optional<std::uint64_t> seed;

  [[nodiscard]] bool is_history() const { return !candidates.parents.empty(); }
};

/// The differences between two sets of flags. A word and the one that it fights are one difference.
Candidates flag_candidates(const Words& good, const Words& bad);

Point bad_end(const BisectSpec& spec);

/// Whether a point is a parent of a candidate, and no candidate itself.
inline bool is_outside(const BisectSpec& spec, const Point& point) {
  return spec.is_history() && point.size() == 2;
}

/// A point of a history by its commit id, release or patch. It must not be the good end.
const std::string& label_at(const BisectSpec& spec, const Point& point);

/// The config for a point that is not an end, or in which some candidates are reverted.
Config config_at(const BisectSpec& spec, const Config& good_end, const Point& point,
                 const Point& reverted = {});

/// A rough count of the trials for a clear step.
int usual_bisection_trials(const BisectSpec& spec);

}  // namespace bootsift
