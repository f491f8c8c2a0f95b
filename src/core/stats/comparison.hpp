#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/model/results.hpp"
#include "core/stats/design.hpp"
#include "core/stats/pairs.hpp"
#include "core/stats/verdict.hpp"

namespace bootsift {

/// With fewer boots than this on either side, a verdict is provisional.
constexpr int boots_for_a_firm_verdict = 5;

/// One metric under one config.
struct MetricValue {
  /// Boots that gave a sample of it.
  int boots = 0;
  /// The geometric mean of the boots' medians. Without a level, their median.
  std::optional<double> value;
  /// Nothing without samples, or if one of the points is zero or less.
  std::optional<Level> level;
  /// For a lone boot: its runs, less one that stalled.
  std::optional<Level> runs;
  std::optional<RunSummary> published;
  /// The values that count as evidence: each boot's median or, for a lone boot, its runs.
  std::vector<double> points;
  /// The finest of the boots' resolutions.
  double resolution = 0;
  /// It has one boot, from another tool, and is judged from that boot's runs.
  bool is_lone = false;
};

/// From the first `most_boots` boots. One that stalled is left out of the value, but counts among the boots.
MetricValue metric_value(const Results& results, std::size_t config, std::size_t metric,
                         std::size_t most_boots = SIZE_MAX);

/// MetricValue::points, of all boots.
std::vector<double> evidence_points(const Results& results, std::size_t config, std::size_t metric);

/// As PairComparison::geomean_ratio, from all boots, for any two configs.
std::optional<double> overall_ratio(const Results& results, ConfigPair pair);

struct PercentInterval {
  double low = 0;
  double high = 0;
};

/// Nothing if it reaches beyond what a double holds.
std::optional<PercentInterval> interval_of(const WelchTest& test, double alpha);

/// One metric under two configs. What cannot be computed is left empty.
struct Comparison {
  std::size_t metric = 0;
  MetricValue reference;
  MetricValue config;
  /// Of the raw value, whichever way is better. Nothing for a change from zero.
  std::optional<double> change_percent;
  /// This and the p value are not corrected for the number of comparisons, or for a build's luck.
  std::optional<PercentInterval> interval;
  std::optional<double> p_value;
  /// Empty for an unjudged metric, and for one that only one side has.
  std::optional<Verdict> verdict;
  bool provisional = false;
  /// Its digits are too few to show a change of the margin's size, and it has no other verdict.
  bool is_too_coarse = false;
};

/// The config's value over the reference's. Nothing for a change from, to or below zero.
std::optional<double> ratio_of(const Comparison& comparison);

/// How far that lies from 1, alike in both directions. A change with no ratio is the largest.
double size_of_change(const Comparison& comparison);

struct PairComparison {
  ConfigPair pair;
  /// Every metric that either config has a sample of, in the order of Results::metrics.
  std::vector<Comparison> metrics;
  /// Over the judged metrics that have a change, each turned so that below 1 is worse.
  std::optional<double> geomean_ratio;
};

/// As PairComparison::geomean_ratio.
std::optional<double> geomean_of(const Results& results, const std::vector<Comparison>& comparisons);

/// How many of the two have a build's luck that the other does not share.
int lucky_builds(const Results& results, ConfigPair pair);

/// All the judged metrics of all the pairs are one family. Boots since the last scheduled look get a look
/// too.
std::vector<PairComparison> compare_pairs(const Results& results, const std::vector<ConfigPair>& pairs,
                                          const Design& design);

/// The pairs and metrics that no scheduled look has settled, and that more boots could.
std::vector<std::pair<ConfigPair, std::size_t>> open_comparisons(const Results& results,
                                                                 const std::vector<ConfigPair>& pairs,
                                                                 const Design& design);

}  // namespace bootsift
