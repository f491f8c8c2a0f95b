#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/clock.hpp"
#include "core/model/phase.hpp"
#include "core/model/results.hpp"
#include "core/stats/design.hpp"
#include "report/analysis/bisect_summary.hpp"
#include "report/analysis/profile_difference.hpp"

namespace bootsift {

/// What a report is made from.
struct ReportInput {
  std::string name;
  /// The run's number.
  std::optional<int> run;
  Phase state = Phase::done;
  /// Why the run stopped early, if it did.
  std::string reason;
  /// The loader. Nothing for results from other tools.
  std::optional<Method> method;
  /// Every reboot of the run.
  int boots = 0;
  std::optional<Timestamp> started;
  std::optional<Timestamp> ended;
  /// When the report is written, for a format that needs a date where the results have none.
  Timestamp made;
  Results results;
  /// What the run itself noticed. The report adds what it can see in the results.
  std::vector<std::string> warnings;
  Design design;
  std::optional<BisectSummary> bisect;
  std::vector<ProfileDifference> profiles;
};

}  // namespace bootsift
