#include "report/analysis/combination.hpp"

#include <cmath>
#include <set>

#include "core/stats/effect.hpp"

namespace bootsift {
namespace {

/// One metric of one pair of configs, on one machine, in each of its runs.
struct OnMachine {
  std::vector<Effect> runs;
  double reference_log = 0;
  int reference_boots = 0;
  int boots = 0;
};

/// By machine's name.
using OnMachines = std::map<std::string, OnMachine>;

struct AlikeGroup {
  CombinedChange combined;
  std::set<std::string> machines;
  std::map<std::size_t, OnMachines> metrics;
};

/// In the order first seen.
std::vector<AlikeGroup> alike_groups(const Results& results, const Analysis& analysis) {
  const Fleet& fleet = analysis.fleet.value();
  std::vector<AlikeGroup> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const std::size_t index : analysis.shown) {
    const PairComparison& pair = analysis.pairs[index];
    const FleetRun& run = fleet.run_with(pair.pair.config);
    const auto& [host, hardware] = run.machine;
    const auto [place, is_new] = places.try_emplace({hardware, fleet.subjects[index]}, groups.size());
    if (is_new) {
      groups.push_back({{.hardware = hardware, .subject = fleet.subjects[index], .change = {pair.pair}}});
    }
    AlikeGroup& group = groups[place->second];
    const std::string& machine = *group.machines.insert(host.empty() ? run.label : host).first;
    group.combined.members.push_back(index);
    for (const auto& comparison : pair.metrics) {
      if (const auto effect = effect_of(results, comparison, pair.pair, analysis.design)) {
        OnMachine& found = group.metrics[comparison.metric][machine];
        found.runs.push_back(*effect);
        found.reference_log = comparison.reference.level.value().mean;
        found.reference_boots += comparison.reference.boots;
        found.boots += comparison.config.boots;
      }
    }
  }
  for (auto& group : groups) {
    std::erase_if(group.metrics, [](const auto& metric) { return metric.second.size() < 2; });
  }
  std::erase_if(groups, [](const AlikeGroup& group) {
    return group.combined.hardware.empty() || group.metrics.empty();
  });
  return groups;
}

std::vector<Effect> effects_of(const OnMachines& machines) {
  std::vector<Effect> effects;
  for (const auto& [name, machine] : machines) {
    effects.push_back(mean_effect(machine.runs));
  }
  return effects;
}

/// With no verdict yet.
Comparison comparison_over(std::size_t metric, const OnMachines& machines, const WelchTest& test) {
  Comparison comparison{.metric = metric,
                        .change_percent = 100 * std::expm1(test.difference),
                        .interval = interval_of(test, Design{}.alpha),
                        .p_value = test.p_value()};
  Level level{.count = static_cast<int>(machines.size())};
  for (const auto& [name, machine] : machines) {
    level.mean += machine.reference_log / level.count;
    comparison.reference.boots += machine.reference_boots;
    comparison.config.boots += machine.boots;
  }
  for (MetricValue* side : {&comparison.reference, &comparison.config}) {
    side->level = level;
    side->value = std::exp(level.mean);
    level.mean += test.difference;
  }
  comparison.provisional =
      std::min(comparison.reference.boots, comparison.config.boots) < boots_for_a_firm_verdict;
  return comparison;
}

std::size_t count_of_effects(const std::vector<AlikeGroup>& groups) {
  std::size_t count = 0;
  for (const auto& group : groups) {
    for (const auto& [metric, machines] : group.metrics) {
      count += machines.size();
    }
  }
  return count;
}

}  // namespace

std::vector<CombinedChange> combine_machines(const Results& results, const Analysis& analysis) {
  std::vector<AlikeGroup> groups = alike_groups(results, analysis);
  const double margin = analysis.design.margin_percent;
  const auto claims = static_cast<double>(count_of_effects(groups));
  std::vector<Measured> family;
  for (auto& [combined, names, metrics] : groups) {
    combined.machines = names.size();
    for (const auto& [metric, machines] : metrics) {
      const std::vector<Effect> effects = effects_of(machines);
      const WelchTest test = test_across_machines(effects);
      family.push_back(
          {.test = test, .better = results.metrics[metric].better, .luck = mean_effect(effects).luck});
      combined.change.metrics.push_back(comparison_over(metric, machines, test));
      combined.machines_by_metric.push_back(machines.size());
      const double usual_ratio = std::exp(usual_change(effects));
      for (const std::size_t index : dissenters(effects, margin, alpha_for_dissent / claims)) {
        combined.dissents.push_back({std::next(machines.begin(), static_cast<std::ptrdiff_t>(index))->first,
                                     metric, std::exp(effects[index].change), usual_ratio});
      }
    }
  }
  const std::vector<Verdict> verdicts = judge_family(family, {alpha_for_combined, margin});
  auto verdict = verdicts.begin();
  std::vector<CombinedChange> all;
  for (auto& group : groups) {
    PairComparison& change = all.emplace_back(std::move(group.combined)).change;
    for (auto& comparison : change.metrics) {
      comparison.verdict = *verdict++;
    }
    change.geomean_ratio = geomean_of(results, change.metrics);
  }
  return all;
}

}  // namespace bootsift
