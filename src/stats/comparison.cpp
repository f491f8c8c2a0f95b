#include "stats/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace bootsift {
namespace {

/// Nothing if the ratio is too large for a double.
std::optional<double> log_to_percent(double log_ratio) {
  const double percent = 100 * std::expm1(log_ratio);
  return std::isfinite(percent) ? std::optional(percent) : std::nullopt;
}

std::optional<double> log_change(const Comparison& comparison) {
  const auto& from = comparison.reference.level;
  const auto& to = comparison.config.level;
  return from && to ? std::optional(to->mean - from->mean) : std::nullopt;
}

std::optional<WelchTest> test_of(const Comparison& comparison) {
  const auto& from = comparison.reference.level;
  const auto& to = comparison.config.level;
  return from && to ? welch_test(*from, *to) : std::nullopt;
}

Comparison compare_metric(const Results& results, ConfigPair pair, std::size_t metric, double alpha) {
  Comparison comparison{.metric = metric,
                        .reference = metric_value(results, pair.reference, metric),
                        .config = metric_value(results, pair.config, metric)};
  if (const auto change = log_change(comparison)) {
    comparison.change_percent = log_to_percent(*change);
  }
  if (!results.metrics[metric].judged) {
    return comparison;
  }
  comparison.provisional =
      std::min(comparison.reference.boots, comparison.config.boots) < boots_for_a_firm_verdict;
  if (const auto test = test_of(comparison)) {
    comparison.p_value = test->p_value();
    const double half_width = test->half_width(alpha);
    if (const auto high = log_to_percent(test->difference + half_width)) {
      comparison.interval = {*log_to_percent(test->difference - half_width), *high};
    }
  }
  return comparison;
}

std::optional<double> geomean_of(const Results& results, const std::vector<Comparison>& comparisons) {
  std::vector<double> gains;
  for (const auto& comparison : comparisons) {
    const Metric& metric = results.metrics[comparison.metric];
    if (const auto change = log_change(comparison); change && metric.judged) {
      gains.push_back(metric.better == Better::higher ? *change : -*change);
    }
  }
  return gains.empty() ? std::nullopt : std::optional(std::exp(level_of(gains).mean));
}

void give_verdicts(const Results& results, const Look& look, std::vector<PairComparison>& pairs) {
  std::vector<Comparison*> judged;
  std::vector<Measured> family;
  for (auto& pair : pairs) {
    for (auto& comparison : pair.metrics) {
      if (const Metric& metric = results.metrics[comparison.metric]; metric.judged) {
        judged.push_back(&comparison);
        family.push_back({test_of(comparison), metric.better});
      }
    }
  }
  const std::vector<Verdict> verdicts = judge_family(family, look);
  for (std::size_t i = 0; i < judged.size(); ++i) {
    judged[i]->verdict = verdicts[i];
  }
}

}  // namespace

MetricValue metric_value(const Results& results, std::size_t config, std::size_t metric) {
  const auto& samples = results.configs[config].samples;
  const auto found = samples.find(metric);
  if (found == samples.end()) {
    return {};
  }
  std::vector<double> medians;
  for (const auto& boot : found->second) {
    if (!boot.values.empty()) {
      medians.push_back(median(boot.values));
    }
  }
  if (medians.empty()) {
    return {};
  }
  MetricValue result{.boots = static_cast<int>(medians.size())};
  if (const auto logs = boot_logs(found->second)) {
    result.level = level_of(*logs);
    result.value = std::exp(result.level->mean);
  } else if (!results.metrics[metric].judged) {
    result.value = median(medians);
  }
  return result;
}

std::vector<PairComparison> compare_pairs(const Results& results, const std::vector<ConfigPair>& pairs,
                                          const Look& look) {
  std::vector<PairComparison> compared;
  for (const ConfigPair pair : pairs) {
    PairComparison entry{.pair = pair};
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
      const Comparison comparison = compare_metric(results, pair, metric, look.alpha);
      if (comparison.reference.boots > 0 || comparison.config.boots > 0) {
        entry.metrics.push_back(comparison);
      }
    }
    entry.geomean_ratio = geomean_of(results, entry.metrics);
    compared.push_back(std::move(entry));
  }
  give_verdicts(results, look, compared);
  return compared;
}

}  // namespace bootsift
