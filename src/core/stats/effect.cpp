#include "core/stats/effect.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/difference.hpp"

namespace bootsift {
namespace {

std::vector<double> changes_of(std::span<const Effect> effects) {
  std::vector<double> changes(effects.size());
  std::ranges::transform(effects, changes.begin(), &Effect::change);
  return changes;
}

}  // namespace

std::optional<Effect> effect_of(const Results& results, const Comparison& comparison, ConfigPair pair,
                                const Design& design) {
  const auto ratio = ratio_of(comparison);
  if (!ratio || *ratio == 0 || !comparison.verdict) {
    return std::nullopt;
  }
  Effect effect{.change = std::log(*ratio),
                .luck = lucky_builds(results, pair) * std::pow(build_luck_percent / 100, 2)};
  for (const MetricValue* side : {&comparison.reference, &comparison.config}) {
    effect.rounding += log_rounding(*side);
  }
  if (const auto test = test_difference(results.metrics[comparison.metric], comparison.reference,
                                        comparison.config, design.boot_noise_percent / 100)) {
    effect.variance = std::pow(test->standard_error, 2);
    effect.degrees_of_freedom = test->degrees_of_freedom;
  }
  return effect;
}

Effect mean_effect(std::span<const Effect> effects) {
  const auto count = static_cast<double>(effects.size());
  Effect mean;
  for (const auto& effect : effects) {
    mean.change += effect.change / count;
    mean.variance += effect.variance / (count * count);
    mean.degrees_of_freedom += effect.degrees_of_freedom;
    // Neither averages out: the same digits are printed, and the same source is built.
    mean.rounding += effect.rounding / count;
    mean.luck += effect.luck / count;
  }
  return mean;
}

WelchTest test_across_machines(std::span<const Effect> machines) {
  const Effect mean = mean_effect(machines);
  const Level spread = level_of(changes_of(machines));
  const double by_spread = std::max(spread.sd.value(), smallest_log_sd) / std::sqrt(spread.count);
  return {.difference = mean.change,
          .standard_error = std::max(by_spread, std::sqrt(mean.variance)),
          .degrees_of_freedom = spread.count - 1.0,
          .rounding = mean.rounding};
}

double usual_change(std::span<const Effect> machines) { return median(changes_of(machines)); }

std::vector<std::size_t> dissenters(std::span<const Effect> machines, double margin_percent, double alpha) {
  // Four standard deviations of a normal spread, in median distances.
  constexpr double far = 4 * 1.4826;
  // A machine may be noisier than the others, so their boots say only a little of its noise.
  constexpr double borrowed_degrees = 6;
  const Effect mean = mean_effect(machines);
  const auto count = static_cast<double>(machines.size());
  const double centre = usual_change(machines);
  std::vector<double> distances = changes_of(machines);
  std::ranges::transform(distances, distances.begin(),
                         [&](double change) { return std::abs(change - centre); });
  const double least = std::max(std::log1p(margin_percent / 100), far * median(distances));
  std::vector<std::size_t> found;
  for (std::size_t index = 0; machines.size() > 2 && index < machines.size(); ++index) {
    const Effect& own = machines[index];
    const WelchTest gap{
        .difference = distances[index],
        .standard_error = std::sqrt(std::max(own.variance, mean.variance * count) + mean.variance),
        .degrees_of_freedom = std::min(own.degrees_of_freedom + borrowed_degrees, mean.degrees_of_freedom),
        .rounding = own.rounding + mean.rounding};
    if (own.variance > 0 && gap.difference > least && gap.p_value() <= alpha) {
      found.push_back(index);
    }
  }
  return found;
}

std::optional<WelchTest> test_step(const Effect& from, const Effect& to) {
  if (to.variance == 0) {
    return std::nullopt;
  }
  const auto doubt = [](const Effect& effect) {
    return effect.variance == 0 ? 0 : effect.variance * effect.variance / effect.degrees_of_freedom;
  };
  const double variance = from.variance + to.variance;
  return WelchTest{.difference = to.change - from.change,
                   .standard_error = std::sqrt(variance),
                   .degrees_of_freedom = variance * variance / (doubt(from) + doubt(to)),
                   .rounding = from.rounding + to.rounding};
}

}  // namespace bootsift
