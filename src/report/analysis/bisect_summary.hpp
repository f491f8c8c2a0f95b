#pragma once

#include "core/base/spelling.hpp"
#include "core/model/plan.hpp"
#include "core/model/revert_verdict.hpp"
#include "core/stats/pairs.hpp"
#include "report/analysis/answer_line.hpp"

namespace bootsift {

/// Of the raw value, with its 95% interval.
struct PercentChange {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

/// A commit, a release, a kconfig line or a flag.
struct Named {
  std::string label;
  std::string subject;
  std::string author;
  std::optional<double> probability;
  /// For a culprit that has a step of its own.
  std::optional<PercentChange> step;
};

enum class BisectOutcome { found, likely, range, no_regression, inconclusive };
template <>
inline constexpr auto spellings<BisectOutcome> =
    spelt_as("found", "likely", "range", "no-regression", "inconclusive");

/// The statuses of a config, and three that only a point of a search can have.
enum class PointStatus {
  pending,
  measured,
  failed_to_boot,
  mismatch,
  skipped,
  unbuildable,
  /// It builds the same kernel as another point.
  duplicate,
  /// It has failed, and never given a result.
  hangs
};
template <>
inline constexpr auto spellings<PointStatus> = spelt_as("pending", "measured", "failed-to-boot", "mismatch",
                                                        "skipped", "unbuildable", "duplicate", "hangs");

struct TestedPoint {
  Named name;
  /// Index into Results::configs.
  std::size_t config = 0;
  PointStatus status = PointStatus::pending;
  /// Its place from the good end, which is 0: along the history, or by the number of changes.
  std::size_t position = 0;
  int boots = 0;
  /// Boots in which the test failed, the benchmark hung, or the kernel did not boot.
  int failures = 0;
  /// Why the latest of those failed.
  std::string why_bad;
  std::optional<double> value;
  /// Where that can be told.
  std::optional<bool> on_bad_side;
};

struct BisectSummary {
  BisectSettings settings;
  BisectOutcome outcome = BisectOutcome::inconclusive;
  /// What was measured or tried, such as "redis.get", and its unit.
  std::string signal;
  std::string unit;
  /// Index into Results::metrics.
  std::optional<std::size_t> metric;
  std::size_t candidates = 0;
  /// For a search over commits whose good end is no ancestor of the bad.
  Strings merge_bases;
  /// For a search over flags: the release that they were tried on.
  std::string kernel;
  std::vector<Named> culprits;
  std::vector<Named> suspects;
  std::optional<double> confidence;
  /// The culprits passed the blind test.
  bool is_proved = false;
  std::optional<RevertVerdict> revert;
  int builds = 0;
  /// In all, with those of the proof and the revert.
  int boots = 0;
  std::optional<PercentChange> step;
  std::optional<PercentChange> gap;
  std::optional<double> failure_rate;
  /// Where the rest of the gap lies, if the culprit explains only a part.
  std::vector<std::pair<std::string, std::string>> rest;
  /// Stretches over which the change builds up with no single step.
  std::vector<std::pair<std::string, std::string>> gradual;
  /// The good end first and the bad end last.
  std::vector<TestedPoint> points;
  /// The configs on either side of the largest culprit, if they were measured.
  std::optional<ConfigPair> across_step;
  /// What the outcome alone does not say.
  Strings notes;
};

/// The answer, a sentence a line.
Answer bisect_answer(const BisectSummary& summary);

/// For a mail to the kernel's lists, with its #regzbot line. Empty unless a regression was narrowed down.
Strings regression_mail(const BisectSummary& summary);

/// For `git bisect replay`. Empty unless the search was over commits.
std::string replay_log(const BisectSummary& summary);

}  // namespace bootsift
