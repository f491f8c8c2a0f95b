#pragma once

#include "core/model/profile.hpp"
#include "core/model/results.hpp"

namespace bootsift {

/// Costs below are CPU time for one unit of the benchmark's work, in percent of the reference's whole cost.

struct FunctionChange {
  Function function;
  /// In the function itself, without what it calls.
  double before = 0;
  double after = 0;
  /// By the culprit.
  bool is_touched = false;
};

/// In percent of all the CPUs' time.
struct TimeSplit {
  double user = 0;
  double kernel = 0;
  double idle = 0;
};

/// A node of the call tree. The tree is listed depth first.
struct FlameFrame {
  Function function;
  std::size_t depth = 0;
  /// With all that it calls.
  double before = 0;
  double after = 0;
  bool is_touched = false;
};

struct ProfileSide {
  std::string config;
  TimeSplit split;
  int samples = 0;
  /// Below the run's directory.
  Strings files;
};

/// Where the time of one benchmark went under two configs.
struct ProfileDifference {
  std::string benchmark;
  std::string metric;
  ProfileSide reference;
  ProfileSide config;
  /// Why there is no more to say, if so.
  std::string problem;
  std::string event;
  /// The config's whole cost.
  double total = 0;
  /// Those that stand out from the difference between two profiles of one side, the largest change first.
  std::vector<FunctionChange> functions;
  std::vector<FlameFrame> flame;
};

/// Fills in all but the names. Each side has two profiles.
void compare_profiles(ProfileDifference& difference, const Metric& metric,
                      const std::vector<Profile>& reference, const std::vector<Profile>& config,
                      const Strings& touched);

}  // namespace bootsift
