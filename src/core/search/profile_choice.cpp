#include "core/search/profile_choice.hpp"

#include <set>

#include "core/stats/comparison.hpp"

namespace bootsift {
namespace {

/// The config that was measured at a point: its own, or that which came out as the same kernel.
std::optional<ConfigId> measured_at(const Evidence& evidence, const Point& point) {
  for (const Testimony& testimony : evidence.observations) {
    if (testimony.point != point || !evidence.configs.at(testimony.config).reverted.empty()) {
      continue;
    }
    const bool is_duplicate = testimony.kind == Observation::Kind::duplicate;
    const ConfigId config = is_duplicate ? testimony.original : testimony.config;
    if (has_samples(evidence.results.configs.at(config))) {
      return config;
    }
  }
  return std::nullopt;
}

std::optional<ConfigId> measured_parent(const BisectSpec& spec, const Evidence& evidence,
                                        std::uint32_t culprit) {
  const auto& parents = spec.candidates.parents.at(culprit);
  for (const auto parent : parents) {
    if (const auto config = measured_at(evidence, {parent})) {
      return config;
    }
  }
  if (const auto outside = measured_at(evidence, {culprit, 0})) {
    return outside;
  }
  return parents.empty() ? measured_at(evidence, {}) : std::nullopt;
}

}  // namespace

std::vector<ProfileSubject> subjects_in_matrix(const Evidence& evidence, const Goal& goal,
                                               const std::vector<std::size_t>& eligible) {
  const Results& results = evidence.results;
  const std::vector<ConfigPair> pairs = choose_pairs(results).pairs;
  const std::vector<bool> is_alike = are_like_with_like(results, pairs);
  const std::vector<PairComparison> compared = compare_pairs(results, pairs, goal.design);
  std::multimap<double, ProfileSubject, std::greater<>> by_size;
  for (std::size_t i = 0; i < compared.size(); ++i) {
    for (const auto& comparison : compared[i].metrics) {
      const auto benchmark = static_cast<std::size_t>(
          std::ranges::find(goal.benchmarks, results.metrics[comparison.metric].benchmark) -
          goal.benchmarks.begin());
      if (is_alike[i] && is_change(comparison.verdict) && std::ranges::count(eligible, benchmark) > 0) {
        by_size.insert({size_of_change(comparison), {pairs[i], benchmark, comparison.metric}});
      }
    }
  }
  std::vector<ProfileSubject> subjects;
  std::set<std::tuple<std::size_t, std::size_t, std::size_t>> taken;
  for (const auto& [size, subject] : by_size) {
    if (subjects.size() < most_profile_subjects &&
        taken.emplace(subject.pair.reference, subject.pair.config, subject.benchmark).second) {
      subjects.push_back(subject);
    }
  }
  return subjects;
}

std::vector<ProfileSubject> subjects_in_bisection(const BisectSpec& spec, const Evidence& evidence,
                                                  const BisectAnswer& answer) {
  const auto& metrics = evidence.results.metrics;
  const auto metric = std::ranges::find(metrics, spec.settings.metric, &Metric::name);
  if (!answer.names_culprits() || metric == metrics.end()) {
    return {};
  }
  Point with = spec.is_history() ? Point{answer.culprits.at(0)} : answer.culprits;
  std::ranges::sort(with);
  if (spec.is_history() && is_stand_in(spec.candidates, with[0])) {
    return {};
  }
  const auto config = measured_at(evidence, with);
  const auto reference =
      spec.is_history() ? measured_parent(spec, evidence, with[0]) : measured_at(evidence, {});
  if (!config || !reference) {
    return {};
  }
  return {{{*reference, *config}, 0, static_cast<std::size_t>(metric - metrics.begin())}};
}

}  // namespace bootsift
