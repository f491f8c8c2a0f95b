#include "core/stats/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/stats/difference.hpp"
#include "core/stats/noise.hpp"
#include "core/stats/ranks.hpp"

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

std::optional<double> change_in_percent(const Metric& metric, const Comparison& comparison) {
  if (const auto change = log_change(comparison)) {
    return log_to_percent(*change);
  }
  const auto& from = comparison.reference.value;
  const auto& to = comparison.config.value;
  if (!metric.judged || !from || !to || *from == 0) {
    return std::nullopt;
  }
  const double percent = 100 * (*to - *from) / std::abs(*from);
  return std::isfinite(percent) ? std::optional(percent) : std::nullopt;
}

std::optional<WelchTest> test_of(const Results& results, const Comparison& comparison, const Design& design) {
  return test_difference(results.metrics[comparison.metric], comparison.reference, comparison.config,
                         design.boot_noise_percent / 100);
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

/// Less one that stalled. They must be positive.
Level level_of_runs(const std::vector<double>& runs, Better better) {
  std::vector<double> logs = logs_of(runs);
  if (const auto stall = logs.size() >= least_to_leave_one_out ? find_stall(logs, better) : std::nullopt) {
    logs.erase(logs.begin() + static_cast<std::ptrdiff_t>(*stall));
  }
  return level_of(logs);
}

std::vector<double> points_of(std::span<const BootSamples> boots) {
  if (boots.size() == 1 && boots[0].is_lone) {
    return boots[0].values;
  }
  std::vector<double> points;
  for (const auto& boot : boots) {
    if (!boot.values.empty()) {
      points.push_back(boot.summary ? boot.summary->mean : median(boot.values));
    }
  }
  return points;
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
  comparison.change_percent = change_in_percent(results.metrics[metric], comparison);
  if (!results.metrics[metric].judged || shared_boots(results, pair, metric) == 0) {
    return comparison;
  }
  comparison.provisional =
      std::min(comparison.reference.boots, comparison.config.boots) < boots_for_a_firm_verdict;
  if (const auto test = test_of(results, comparison, design)) {
    comparison.p_value = test->p_value();
    comparison.interval = log_change(comparison) ? interval_of(*test, design.alpha_a_look()) : std::nullopt;
    comparison.is_too_coarse =
        test->rounding > std::log1p(design.margin_percent / 100) && test->rounding > test->standard_error;
    if (auto& interval = comparison.interval; interval && comparison.change_percent) {
      // A lone boot's value is the median of its runs, and its test is of their mean.
      interval = {std::min(interval->low, *comparison.change_percent),
                  std::max(interval->high, *comparison.change_percent)};
    }
  }
  return comparison;
}

struct Member {
  ConfigPair pair;
  std::size_t metric = 0;
  std::optional<Verdict> settled;
  /// More boots would not settle it.
  bool is_hopeless = false;
};

bool never_varies(const MetricValue& side) {
  return std::ranges::adjacent_find(side.points, std::not_equal_to()) == side.points.end();
}

/// Whether only its digits keep it open, or it is shown to lie beyond the margin and within the builds' luck.
bool is_beyond_more_boots(const Comparison& values, const Measured& measured, const Design& design) {
  const auto& test = measured.test;
  const bool is_constant = never_varies(values.reference) && never_varies(values.config);
  if (!test) {
    return is_always_zero(values.reference) && is_always_zero(values.config);
  }
  const double alpha = design.alpha_a_look();
  const double size = std::abs(test->difference);
  if (is_constant && size < test->with_noise(measured.luck).half_width(alpha)) {
    return true;
  }
  return measured.luck > 0 && size - test->half_width(alpha) > std::log1p(design.margin_percent / 100) &&
         size + test->half_width(alpha) < test->with_noise(measured.luck).half_width(alpha);
}

/// Where boots fall into two speeds, a few that all fall one way fool Welch's test, and not the rank-sum
/// test. But that can say little of few boots, so it is asked only where more boots are to come.
void measure_at_look(const Results& results, const Design& design, std::size_t boots, bool may_go_on,
                     Member& member, Measured& measured) {
  const Comparison values = values_of(results, member.pair, member.metric, boots);
  measured.test = test_of(results, values, design);
  measured.luck = lucky_builds(results, member.pair) * std::pow(build_luck_percent / 100, 2);
  if (may_go_on && boots <= most_ranked) {
    // It only confirms, so it is held to the whole of alpha and not to one look's share.
    measured.second_p_value = rank_sum_p_value(values.reference.points, values.config.points) /
                              static_cast<double>(design.planned_looks);
  }
  member.is_hopeless = is_beyond_more_boots(values, measured, design);
}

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
  for (std::size_t index = 0; index < looks.size(); ++index) {
    const std::size_t look = looks[index];
    const bool is_early = index + 1 < std::min(design.planned_looks, looks.size());
    std::vector<Measured> family;
    for (auto& member : members) {
      Measured& measured = family.emplace_back(
          Measured{.better = results.metrics[member.metric].better, .settled = member.settled});
      const std::size_t boots = shared_boots(results, member.pair, member.metric);
      if (!member.settled && (boots >= look || (to_the_end && boots > previous))) {
        measure_at_look(results, design, design.looks.empty() ? look : std::min(look, boots),
                        is_early && (!to_the_end || boots > look), member, measured);
      } else {
        measured.is_pending = true;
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

std::optional<PercentInterval> interval_of(const WelchTest& test, double alpha) {
  const double low = test.difference - test.half_width(alpha);
  const double high = 2 * test.difference - low;
  if (test.is_relative) {
    return PercentInterval{100 * low, 100 * high};
  }
  const auto top = log_to_percent(high);
  return top ? std::optional(PercentInterval{100 * std::expm1(low), *top}) : std::nullopt;
}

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
  result.points = points_of(boots);
  result.resolution = std::ranges::min_element(boots, {}, &BootSamples::resolution)->resolution.value_or(0);
  result.is_lone = count == 1 && boots[0].is_lone;
  result.published = result.is_lone ? boots[0].summary : std::nullopt;
  const Metric& kind = results.metrics[metric];
  if (auto logs = boot_logs(boots); logs && (result.published || std::ranges::min(result.points) > 0)) {
    if (const auto stalled = kind.judged ? find_stalled_boot(boots, *logs, kind.better) : std::nullopt) {
      logs->erase(logs->begin() + static_cast<std::ptrdiff_t>(*stalled));
    }
    result.level = level_of(*logs);
    floor_at_published_errors(boots, *result.level);
    result.value = std::exp(result.level->mean);
    if (result.is_lone && !result.published) {
      result.runs = level_of_runs(result.points, kind.better);
    }
  } else {
    result.value = median(result.points);
  }
  if (result.published) {
    result.value = result.published->mean;
  }
  return result;
}

std::vector<double> evidence_points(const Results& results, std::size_t config, std::size_t metric) {
  return boots_of(results, config, metric) == 0 ? std::vector<double>()
                                                : points_of(results.configs[config].samples.at(metric));
}

std::optional<double> ratio_of(const Comparison& comparison) {
  const auto change = log_change(comparison);
  return change && comparison.change_percent ? std::optional(std::exp(*change)) : std::nullopt;
}

double size_of_change(const Comparison& comparison) {
  return std::abs(log_change(comparison).value_or(HUGE_VAL));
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

int lucky_builds(const Results& results, ConfigPair pair) {
  const std::string& first = results.configs[pair.reference].build;
  const std::string& second = results.configs[pair.config].build;
  return first == second ? 0 : (first.empty() ? 0 : 1) + (second.empty() ? 0 : 1);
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
      comparison.is_too_coarse = comparison.is_too_coarse && comparison.verdict == Verdict::inconclusive;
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
