#pragma once

#include "core/model/candidates.hpp"
#include "core/search/evidence.hpp"

namespace bootsift {

/// A bisection as it was fixed at `start`.
struct BisectSpec {
  BisectSettings settings;
  Candidates candidates;

  [[nodiscard]] bool is_history() const { return !candidates.parents.empty(); }
};

/// The differences between two sets of flags. A word and the one that it fights are one difference.
Candidates flag_candidates(const Words& good, const Words& bad);

Point bad_end(const BisectSpec& spec);

/// The config for a point that is not an end.
Config config_at(const BisectSpec& spec, const Config& good_end, const Point& point);

/// A search that has been told all the evidence.
class Bisection {
 public:
  Bisection(const BisectSpec& spec, const Evidence& evidence, double margin_percent);
  Bisection(const Bisection&) = delete;
  Bisection& operator=(const Bisection&) = delete;

  Choice choose();
  Bisector& search() { return *bisector_; }

 private:
  const BisectSpec& spec_;
  const Evidence& evidence_;
  BisectQuestion question_;
  std::unique_ptr<Bisector> bisector_;
};

/// A rough count of the trials for a clear step.
int usual_bisection_trials(const BisectSpec& spec);

}  // namespace bootsift
