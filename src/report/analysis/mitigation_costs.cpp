#include "report/analysis/mitigation_costs.hpp"

#include <cmath>
#include <set>

#include "core/model/plan.hpp"

namespace bootsift {
namespace {

/// Of the logarithm of a config's overall speed. The metrics share their boots, so their errors are averaged
/// and not taken to cancel.
std::optional<double> overall_error(const Results& results, std::size_t config) {
  std::vector<double> errors;
  for (const auto& [metric, boots] : results.configs[config].samples) {
    const auto level = metric_value(results, config, metric).level;
    if (results.metrics[metric].judged && level) {
      if (!level->sd) {
        return std::nullopt;
      }
      errors.push_back(*level->sd / std::sqrt(level->count));
    }
  }
  return errors.empty() ? std::nullopt : std::optional(level_of(errors).mean);
}

/// Costs add up in time, so that is what is summed.
Additivity additivity_of(const Results& results, const MitigationRanking& ranking) {
  constexpr double standard_errors = 2.5;
  constexpr double near_enough = 0.1;
  constexpr double too_vague = 0.35;
  const auto& whole = ranking.whole.saved_percent;
  const auto baseline_error = overall_error(results, ranking.baseline);
  if (!whole || *whole <= 0 || !ranking.whole.is_shown || !ranking.parts_percent || !baseline_error) {
    return Additivity::unknown;
  }
  double variance = std::pow(100 * static_cast<double>(ranking.parts.size() - 1) * *baseline_error, 2);
  std::vector<MitigationCost> all = ranking.parts;
  all.push_back(ranking.whole);
  for (const auto& cost : all) {
    variance += std::pow(
        (100 - cost.saved_percent.value()) * overall_error(results, cost.config).value_or(HUGE_VAL), 2);
  }
  const double excess = *ranking.parts_percent - *whole;
  const double doubt = standard_errors * std::sqrt(variance);
  if (std::abs(excess) > std::max(doubt, near_enough * *whole)) {
    return excess < 0 ? Additivity::parts_are_less : Additivity::parts_are_more;
  }
  return doubt < too_vague * *whole ? Additivity::adds_up : Additivity::unknown;
}

void complete(MitigationRanking& ranking, const Results& results,
              const std::set<std::pair<std::size_t, std::size_t>>& gains) {
  const Variables& usual = results.configs[ranking.baseline].facts.vulnerabilities;
  const auto measure = [&](MitigationCost& cost) {
    if (const auto speed = overall_ratio(results, {ranking.baseline, cost.config})) {
      cost.saved_percent = 100 * (1 - 1 / *speed);
    }
    cost.is_shown = gains.contains({ranking.baseline, cost.config});
    for (const auto& [name, line] : results.configs[cost.config].facts.vulnerabilities) {
      if (usual.contains(name) && usual.at(name) != line) {
        cost.exposed[name] = line;
      }
    }
  };
  measure(ranking.whole);
  std::ranges::for_each(ranking.parts, measure);
  std::ranges::stable_sort(ranking.parts, std::greater(), &MitigationCost::saved_percent);
  if (ranking.parts.back().saved_percent) {
    for (const auto& part : ranking.parts) {
      ranking.parts_percent = ranking.parts_percent.value_or(0) + part.saved_percent.value();
    }
  }
  ranking.additivity = additivity_of(results, ranking);
}

std::vector<MitigationRanking> grouped(const Results& results) {
  struct Group {
    std::optional<std::size_t> baseline;
    MitigationRanking ranking;
  };
  // By kernel and the other axes.
  std::map<std::pair<std::string, Variables>, Group> groups;
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    Variables axes(results.configs[config].axes.begin(), results.configs[config].axes.end());
    const auto off = axes.extract(std::string(mitigation_axis));
    if (off.empty()) {
      continue;
    }
    Group& group = groups[{results.configs[config].kernel, axes}];
    if (off.mapped() == no_mitigation_off) {
      group.baseline = config;
    } else if (off.mapped() == all_mitigations_off) {
      group.ranking.whole = {off.mapped(), config};
    } else {
      group.ranking.parts.push_back({off.mapped(), config});
    }
  }
  std::vector<MitigationRanking> rankings;
  for (auto& [key, group] : groups) {
    if (group.baseline && has_samples(results.configs[*group.baseline]) && !group.ranking.parts.empty() &&
        !group.ranking.whole.name.empty()) {
      rankings.emplace_back(group.ranking).baseline = *group.baseline;
    }
  }
  std::ranges::sort(rankings, {}, &MitigationRanking::baseline);
  return rankings;
}

}  // namespace

std::vector<ConfigPair> mitigation_pairs(const Results& results) {
  std::vector<ConfigPair> pairs;
  for (auto& ranking : grouped(results)) {
    ranking.parts.push_back(ranking.whole);
    for (const auto& part : ranking.parts) {
      if (has_samples(results.configs[part.config])) {
        pairs.push_back({ranking.baseline, part.config});
      }
    }
  }
  return pairs;
}

std::vector<MitigationRanking> rank_mitigations(const Results& results,
                                                const std::vector<PairComparison>& pairs) {
  std::vector<MitigationRanking> rankings = grouped(results);
  std::set<std::pair<std::size_t, std::size_t>> gains;
  for (const auto& pair : pairs) {
    if (std::ranges::count(pair.metrics, std::optional(Verdict::better), &Comparison::verdict) > 0) {
      gains.emplace(pair.pair.reference, pair.pair.config);
    }
  }
  for (auto& ranking : rankings) {
    complete(ranking, results, gains);
  }
  return rankings;
}

}  // namespace bootsift
