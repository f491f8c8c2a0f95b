#include "core/stats/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace bootsift {
namespace {

/// By default Boost computes in long double, which takes several times as long.
using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

double variance_of_mean(const Level& level) {
  return std::pow(std::max(*level.sd, smallest_log_sd), 2) / level.count;
}

struct Side {
  double variance_of_mean = 0;
  int count = 0;
};

WelchTest welch_from(double difference, Side reference, Side other) {
  const double a = reference.variance_of_mean;
  const double b = other.variance_of_mean;
  return {difference, std::sqrt(a + b),
          (a + b) * (a + b) / (a * a / (reference.count - 1) + b * b / (other.count - 1))};
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

std::optional<std::vector<double>> boot_logs(std::span<const BootSamples> boots) {
  std::vector<double> medians;
  for (const auto& boot : boots) {
    std::vector<double> logs = boot.summary ? std::vector{boot.summary->mean} : boot.values;
    for (double& value : logs) {
      if (!std::isfinite(value)) {
        return std::nullopt;
      }
      value = value > 0 ? std::log(value) : -HUGE_VAL;
    }
    if (!logs.empty()) {
      medians.push_back(median(std::move(logs)));
    }
  }
  const bool are_finite = std::ranges::all_of(medians, [](double log) { return std::isfinite(log); });
  return are_finite ? std::optional(std::move(medians)) : std::nullopt;
}

std::vector<double> logs_of(std::vector<double> values) {
  std::ranges::transform(values, values.begin(), [](double value) { return std::log(value); });
  return values;
}

Level level_of(const std::vector<double>& logs) {
  Level level{.count = static_cast<int>(logs.size())};
  level.mean = std::accumulate(logs.begin(), logs.end(), 0.0) / level.count;
  if (level.count > 1) {
    double squares = 0;
    for (const double value : logs) {
      squares += (value - level.mean) * (value - level.mean);
    }
    level.sd = std::sqrt(squares / (level.count - 1));
  }
  return level;
}

std::optional<RunSummary> summary_of(const std::vector<double>& values) {
  if (values.size() < 2) {
    return std::nullopt;
  }
  const Level level = level_of(values);
  return RunSummary{level.mean, level.sd.value() / std::sqrt(level.count), level.count};
}

WelchTest WelchTest::with_noise(double variance) const {
  if (variance == 0) {
    return *this;
  }
  WelchTest wider = *this;
  wider.standard_error = std::hypot(standard_error, std::sqrt(variance));
  // Satterthwaite's rule, for a part that is known and not estimated.
  constexpr double as_good_as_normal = 1e4;
  wider.degrees_of_freedom =
      std::min(degrees_of_freedom * std::pow(wider.standard_error / standard_error, 4), as_good_as_normal);
  return wider;
}

double WelchTest::p_value() const {
  const StudentsT distribution(degrees_of_freedom);
  return 2 * cdf(complement(distribution, std::max(std::abs(difference) - rounding, 0.0) / standard_error));
}

double WelchTest::half_width(double alpha) const {
  const StudentsT distribution(degrees_of_freedom);
  return quantile(complement(distribution, alpha / 2)) * standard_error + rounding;
}

std::optional<WelchTest> welch_test(const Level& reference, const Level& other) {
  if (!reference.sd || !other.sd) {
    return std::nullopt;
  }
  return welch_from(other.mean - reference.mean, {variance_of_mean(reference), reference.count},
                    {variance_of_mean(other), other.count});
}

WelchTest relative_welch_test(const RunSummary& reference, const RunSummary& other) {
  // Two errors of zero come from rounding, which at three digits hides up to this much.
  const double least = reference.standard_error == 0 && other.standard_error == 0 ? 0.005 : 1e-12;
  const double unit = reference.mean > 0 && other.mean > 0
                          ? reference.mean
                          : std::max(std::abs(reference.mean), std::abs(other.mean));
  const auto side = [&](const RunSummary& summary) {
    return Side{std::pow(std::clamp(summary.standard_error / unit, least, 1e12), 2), summary.runs};
  };
  WelchTest test =
      welch_from(std::min(other.mean / unit - reference.mean / unit, 1e100), side(reference), side(other));
  test.is_relative = true;
  return test;
}

}  // namespace bootsift
