#include "core/stats/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/noise.hpp"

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

/// To first order, an error in the logarithm is that fraction of the value.
std::optional<RunSummary> raw_summary(const MetricValue& side) {
  if (side.published) {
    return side.published->runs > 1 ? side.published : std::nullopt;
  }
  const Level level = side.runs.value_or(side.level.value());
  if (!level.sd) {
    return std::nullopt;
  }
  return RunSummary{std::exp(level.mean), std::exp(level.mean) * *level.sd / std::sqrt(level.count),
                    level.count};
}

std::optional<WelchTest> test_of(const Comparison& comparison) {
  const MetricValue& from = comparison.reference;
  const MetricValue& to = comparison.config;
  if (!from.level || !to.level) {
    return std::nullopt;
  }
  if (!from.published && !to.published) {
    return welch_test(from.runs.value_or(*from.level), to.runs.value_or(*to.level));
  }
  const auto raw_from = raw_summary(from);
  const auto raw_to = raw_summary(to);
  return raw_from && raw_to ? std::optional(relative_welch_test(*raw_from, *raw_to)) : std::nullopt;
}

std::optional<PercentInterval> interval_of(const WelchTest& test, double alpha) {
  const double low = test.difference - test.half_width(alpha);
  const double high = 2 * test.difference - low;
  if (test.is_relative) {
    return PercentInterval{100 * low, 100 * high};
  }
  const auto top = log_to_percent(high);
  return top ? std::optional(PercentInterval{100 * std::expm1(low), *top}) : std::nullopt;
}

/// The last decimal place that any of the values uses. Runs that agree to it are known no better than that.
double rounding_step(const std::vector<double>& values) {
  const auto is_multiple_of = [&](double step) {
    return std::ranges::all_of(
        values, [&](double value) { return std::abs(std::remainder(value, step)) < step / 1e4; });
  };
  for (const double step : {1., .1, .01, .001}) {
    if (is_multiple_of(step)) {
      return step;
    }
  }
  return 0;
}

/// Boots cannot agree better than each is known.
void floor_at_published_errors(std::span<const BootSamples> boots, Level& level) {
  double squares = 0;
  for (const auto& boot : boots) {
    squares +=
        boot.summary ? std::pow(std::min(boot.summary->standard_error / boot.summary->mean, 1e6), 2) : 0;
  }
  if (level.sd) {
    level.sd = std::max(*level.sd, std::sqrt(squares / static_cast<double>(boots.size())));
  }
}

/// Its samples must be positive, unless it has a summary.
void add_runs(const BootSamples& boot, Better better, MetricValue& value) {
  value.published = boot.summary;
  if (!boot.summary) {
    std::vector<double> logs = logs_of(boot.values);
    if (const auto stall = logs.size() >= least_to_leave_one_out ? find_stall(logs, better) : std::nullopt) {
      logs.erase(logs.begin() + static_cast<std::ptrdiff_t>(*stall));
    }
    value.runs = level_of(logs);
    if (auto& sd = value.runs->sd) {
      sd = std::max(*sd, rounding_step(boot.values) / std::sqrt(12) / value.value.value());
    }
  }
}

std::size_t boots_of(const Results& results, std::size_t config, std::size_t metric) {
  const auto found = results.configs[config].samples.find(metric);
  return found == results.configs[config].samples.end() ? 0 : found->second.size();
}

std::size_t shared_boots(const Results& results, ConfigPair pair, std::size_t metric) {
  return std::min(boots_of(results, pair.reference, metric), boots_of(results, pair.config, metric));
}

Comparison values_of(const Results& results, ConfigPair pair, std::size_t metric, std::size_t boots) {
  return {.metric = metric,
          .reference = metric_value(results, pair.reference, metric, boots),
          .config = metric_value(results, pair.config, metric, boots)};
}

Comparison compare_metric(const Results& results, ConfigPair pair, std::size_t metric, const Design& design) {
  // A reference goes on being booted for other pairs. Those boots were not interleaved with this config's.
  const std::size_t shared = design.looks.empty() ? 0 : shared_boots(results, pair, metric);
  Comparison comparison = values_of(results, pair, metric, shared == 0 ? SIZE_MAX : shared);
  if (const auto change = log_change(comparison)) {
    comparison.change_percent = log_to_percent(*change);
  }
  if (!results.metrics[metric].judged || shared_boots(results, pair, metric) == 0) {
    return comparison;
  }
  comparison.provisional =
      std::min(comparison.reference.boots, comparison.config.boots) < boots_for_a_firm_verdict;
  if (const auto test = test_of(comparison)) {
    comparison.p_value = test->p_value();
    comparison.interval = interval_of(*test, design.alpha_a_look());
    if (auto& interval = comparison.interval; interval && comparison.change_percent) {
      // A lone boot's value is the median of its runs, and its test is of their mean.
      interval = {std::min(interval->low, *comparison.change_percent),
                  std::max(interval->high, *comparison.change_percent)};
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

struct Member {
  ConfigPair pair;
  std::size_t metric = 0;
  std::optional<Verdict> settled;
  /// A value of zero or less has ruled out any test.
  bool is_hopeless = false;
};

/// Takes each look in turn. With `to_the_end`, a comparison that falls short of a look has it with what there
/// is.
std::vector<Member> take_looks(const Results& results, const std::vector<ConfigPair>& pairs,
                               const Design& design, bool to_the_end) {
  std::vector<Member> members;
  for (const ConfigPair pair : pairs) {
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
      if (results.metrics[metric].judged && shared_boots(results, pair, metric) > 0) {
        members.push_back({pair, metric});
      }
    }
  }
  std::vector<std::size_t> looks(design.looks.begin(), design.looks.end());
  looks.resize(std::max<std::size_t>(looks.size(), 1), SIZE_MAX);
  std::size_t previous = 0;
  for (const std::size_t look : looks) {
    std::vector<Measured> family;
    for (auto& member : members) {
      Measured& measured = family.emplace_back(
          Measured{.better = results.metrics[member.metric].better, .settled = member.settled});
      const std::size_t boots = shared_boots(results, member.pair, member.metric);
      if (!member.settled && (boots >= look || (to_the_end && boots > previous))) {
        const Comparison values = values_of(results, member.pair, member.metric,
                                            design.looks.empty() ? look : std::min(look, boots));
        measured.test = test_of(values);
        member.is_hopeless = !log_change(values);
      } else {
        measured.is_pending = !member.is_hopeless;
      }
    }
    const auto verdicts = judge_family(family, {design.alpha_a_look(), design.margin_percent});
    for (std::size_t i = 0; i < members.size(); ++i) {
      members[i].settled = verdicts[i] == Verdict::inconclusive ? std::nullopt : std::optional(verdicts[i]);
    }
    previous = look;
  }
  return members;
}

}  // namespace

MetricValue metric_value(const Results& results, std::size_t config, std::size_t metric,
                         std::size_t most_boots) {
  const std::size_t count = std::min(most_boots, boots_of(results, config, metric));
  if (count == 0) {
    return {};
  }
  const auto boots = std::span(results.configs[config].samples.at(metric)).first(count);
  MetricValue result{.boots = static_cast<int>(std::ranges::count_if(
                         boots, [](const auto& boot) { return !boot.values.empty(); }))};
  if (result.boots == 0) {
    return result;
  }
  const Metric& kind = results.metrics[metric];
  if (auto logs = boot_logs(boots)) {
    if (const auto stalled = kind.judged ? find_stalled_boot(boots, *logs, kind.better) : std::nullopt) {
      logs->erase(logs->begin() + static_cast<std::ptrdiff_t>(*stalled));
    }
    result.level = level_of(*logs);
    floor_at_published_errors(boots, *result.level);
    result.value = std::exp(result.level->mean);
    if (count == 1 && boots[0].is_lone) {
      add_runs(boots[0], kind.better, result);
      result.value = result.published ? result.published->mean : result.value;
    }
  } else if (!kind.judged) {
    std::vector<double> medians;
    for (const auto& boot : boots) {
      if (!boot.values.empty()) {
        medians.push_back(median(boot.values));
      }
    }
    result.value = median(medians);
  }
  return result;
}

std::vector<double> evidence_points(const Results& results, std::size_t config, std::size_t metric) {
  std::vector<double> points;
  if (boots_of(results, config, metric) == 0) {
    return points;
  }
  const auto& boots = results.configs[config].samples.at(metric);
  for (const auto& boot : boots) {
    if (boots.size() == 1 && boot.is_lone) {
      points = boot.values;
    } else if (!boot.values.empty()) {
      points.push_back(boot.summary ? boot.summary->mean : median(boot.values));
    }
  }
  return points;
}

std::optional<double> overall_ratio(const Results& results, ConfigPair pair) {
  std::vector<Comparison> comparisons;
  comparisons.reserve(results.metrics.size());
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    comparisons.push_back(values_of(results, pair, metric, SIZE_MAX));
  }
  return geomean_of(results, comparisons);
}

std::vector<PairComparison> compare_pairs(const Results& results, const std::vector<ConfigPair>& pairs,
                                          const Design& design) {
  const auto members = take_looks(results, pairs, design, true);
  auto member = members.begin();
  std::vector<PairComparison> compared;
  for (const ConfigPair pair : pairs) {
    PairComparison& entry = compared.emplace_back(PairComparison{pair});
    for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
      Comparison comparison = compare_metric(results, pair, metric, design);
      if (member != members.end() && member->pair == pair && member->metric == metric) {
        comparison.verdict = member++->settled.value_or(Verdict::inconclusive);
      }
      if (comparison.reference.boots > 0 || comparison.config.boots > 0) {
        entry.metrics.push_back(comparison);
      }
    }
    entry.geomean_ratio = geomean_of(results, entry.metrics);
  }
  return compared;
}

std::vector<std::pair<ConfigPair, std::size_t>> open_comparisons(const Results& results,
                                                                 const std::vector<ConfigPair>& pairs,
                                                                 const Design& design) {
  std::vector<std::pair<ConfigPair, std::size_t>> open;
  for (const auto& member : take_looks(results, pairs, design, false)) {
    if (!member.settled && !member.is_hopeless) {
      open.emplace_back(member.pair, member.metric);
    }
  }
  return open;
}

}  // namespace bootsift
