#include "stats/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace bootsift {
namespace {

double variance_of_mean(const Level& level) {
  return std::pow(std::max(*level.sd, smallest_log_sd), 2) / level.count;
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

std::optional<std::vector<double>> boot_logs(std::span<const BootSamples> boots) {
  std::vector<double> medians;
  for (const auto& boot : boots) {
    std::vector<double> logs = boot.values;
    for (double& value : logs) {
      if (!std::isfinite(value) || value <= 0) {
        return std::nullopt;
      }
      value = std::log(value);
    }
    if (!logs.empty()) {
      medians.push_back(median(std::move(logs)));
    }
  }
  return medians;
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

double WelchTest::p_value() const {
  const boost::math::students_t distribution(degrees_of_freedom);
  return 2 * cdf(complement(distribution, std::abs(difference) / standard_error));
}

double WelchTest::half_width(double alpha) const {
  const boost::math::students_t distribution(degrees_of_freedom);
  return quantile(complement(distribution, alpha / 2)) * standard_error;
}

std::optional<WelchTest> welch_test(const Level& reference, const Level& other) {
  if (!reference.sd || !other.sd) {
    return std::nullopt;
  }
  const double a = variance_of_mean(reference);
  const double b = variance_of_mean(other);
  return WelchTest{
      .difference = other.mean - reference.mean,
      .standard_error = std::sqrt(a + b),
      .degrees_of_freedom = (a + b) * (a + b) / (a * a / (reference.count - 1) + b * b / (other.count - 1))};
}

}  // namespace bootsift
