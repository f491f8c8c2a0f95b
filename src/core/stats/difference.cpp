#include "core/stats/difference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/units.hpp"

namespace bootsift {
namespace {

/// To first order, an error in the logarithm is that fraction of the value.
std::optional<RunSummary> raw_summary(const MetricValue& side) {
  if (side.published) {
    return side.published->runs > 1 ? side.published : std::nullopt;
  }
  if (!side.level) {
    return summary_of(side.points);
  }
  const Level level = side.runs.value_or(*side.level);
  if (!level.sd) {
    return std::nullopt;
  }
  return RunSummary{std::exp(level.mean), std::exp(level.mean) * *level.sd / std::sqrt(level.count),
                    level.count};
}

std::optional<WelchTest> test_summaries(const MetricValue& from, const MetricValue& to) {
  const auto raw_from = raw_summary(from);
  const auto raw_to = raw_summary(to);
  const auto is_sound = [](const std::optional<RunSummary>& raw) {
    return raw && std::isfinite(raw->mean) && std::isfinite(raw->standard_error);
  };
  if (!is_sound(raw_from) || !is_sound(raw_to) || (raw_from->mean == 0 && raw_to->mean == 0)) {
    return std::nullopt;
  }
  return relative_welch_test(*raw_from, *raw_to);
}

std::optional<WelchTest> test_logs(const MetricValue& from, const MetricValue& to) {
  auto test = welch_test(from.runs.value_or(from.level.value()), to.runs.value_or(to.level.value()));
  if (test) {
    test->rounding = log_rounding(from) + log_rounding(to);
  }
  return test;
}

/// Straight through zero, and like the logarithm from the smallest other value on. The factor makes it at
/// least as steep as the logarithm there, so that the margin is no wider.
class ScaleThroughZero {
 public:
  ScaleThroughZero(const MetricValue& from, const MetricValue& to) {
    for (const MetricValue* side : {&from, &to}) {
      for (const double point : side->points) {
        unit_ = point == 0 ? unit_ : std::min(unit_, std::abs(point));
      }
    }
  }

  [[nodiscard]] Level level(const MetricValue& side) const {
    std::vector<double> places(side.points.size());
    std::ranges::transform(side.points, places.begin(), [&](double point) { return place(point); });
    return level_of(places);
  }

  [[nodiscard]] double rounding(const MetricValue& side) const {
    double sum = 0;
    for (const double point : side.points) {
      sum += place(std::abs(point)) - place(std::abs(point) - side.resolution / 2);
    }
    return sum / static_cast<double>(side.points.size());
  }

 private:
  [[nodiscard]] double place(double value) const {
    return std::numbers::sqrt2 * std::asinh(std::clamp(value / unit_, -1e300, 1e300));
  }

  /// Infinite if every value is zero, which leaves nothing to rounding.
  double unit_ = HUGE_VAL;
};

std::optional<WelchTest> test_through_zero(const Metric& metric, const MetricValue& from,
                                           const MetricValue& to) {
  // Nothing takes no time, so two times of zero are only too short for their digits.
  if (is_always_zero(from) && is_always_zero(to) && is_time(metric)) {
    return std::nullopt;
  }
  const ScaleThroughZero scale(from, to);
  auto test = welch_test(scale.level(from), scale.level(to));
  if (test) {
    test->rounding = scale.rounding(from) + scale.rounding(to);
  }
  return test;
}

}  // namespace

std::optional<WelchTest> test_difference(const Metric& metric, const MetricValue& from, const MetricValue& to,
                                         double boot_noise) {
  if (from.points.empty() || to.points.empty()) {
    return std::nullopt;
  }
  std::optional<WelchTest> test;
  if (from.published || to.published) {
    test = test_summaries(from, to);
  } else {
    test = from.level && to.level ? test_logs(from, to) : test_through_zero(metric, from, to);
  }
  const int lone_sides = (from.is_lone ? 1 : 0) + (to.is_lone ? 1 : 0);
  return test ? std::optional(test->with_noise(lone_sides * boot_noise * boot_noise)) : std::nullopt;
}

double log_rounding(const MetricValue& side) {
  return -std::log1p(-std::min(side.resolution / side.value.value(), 1.0) / 2);
}

bool is_time(const Metric& metric) {
  return metric.better == Better::lower && standard_unit(metric.unit).value_or("").starts_with("s");
}

std::optional<double> work_done(const Metric& metric, double value, double seconds) {
  if (value <= 0 || seconds <= 0 || (metric.better == Better::lower && !is_time(metric))) {
    return std::nullopt;
  }
  return metric.better == Better::higher ? seconds * value : seconds / value;
}

bool is_always_zero(const MetricValue& side) {
  return !side.points.empty() && std::ranges::all_of(side.points, [](double point) { return point == 0; });
}

}  // namespace bootsift
