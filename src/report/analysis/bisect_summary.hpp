#pragma once

#include "core/model/plan.hpp"

namespace bootsift {

/// A commit, a release, a kconfig line or a flag.
struct Named {
  std::string label;
  std::string subject;
  std::string author;
  std::optional<double> probability;
};

struct TestedPoint {
  Named name;
  /// Index into Results::configs.
  std::size_t config = 0;
  /// A config's status, or "unbuildable" or "duplicate".
  std::string status;
  /// Its place from the good end, which is 0: along the history, or by the number of changes.
  std::size_t position = 0;
  int boots = 0;
  /// Boots in which the test failed, the benchmark hung, or the kernel did not boot.
  int failures = 0;
  std::optional<double> value;
  /// Where that can be told.
  std::optional<bool> on_bad_side;
};

/// Of the raw value, with its 95% interval.
struct PercentChange {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

struct BisectSummary {
  BisectSettings settings;
  /// found, range, no-regression or inconclusive.
  std::string outcome;
  /// What was measured or tried, such as "redis.get", and its unit.
  std::string signal;
  std::string unit;
  /// Index into Results::metrics.
  std::optional<std::size_t> metric;
  std::size_t candidates = 0;
  /// For a search over flags: the release that they were tried on.
  std::string kernel;
  std::vector<Named> culprits;
  std::vector<Named> suspects;
  std::optional<double> confidence;
  int builds = 0;
  std::optional<PercentChange> step;
  std::optional<PercentChange> gap;
  std::optional<double> failure_rate;
  /// Where the rest of the gap lies, if the culprit explains only a part.
  std::vector<std::pair<std::string, std::string>> rest;
  /// The good end first and the bad end last.
  std::vector<TestedPoint> points;
  /// What the outcome alone does not say.
  Strings notes;
};

/// The answer, a sentence a line.
Strings bisect_answer(const BisectSummary& summary);

/// For a mail to the kernel's lists, with its #regzbot line. Empty unless a regression was narrowed down.
Strings regression_mail(const BisectSummary& summary);

/// For `git bisect replay`. Empty unless the search was over commits.
std::string replay_log(const BisectSummary& summary);

}  // namespace bootsift
