#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/model/results.hpp"

namespace bootsift {

/// No standard deviation of logs is taken as smaller, so a metric that never varies is ordinary.
constexpr double smallest_log_sd = 1e-6;

/// The values must not be empty.
double median(std::vector<double> values);

std::vector<double> logs_of(std::vector<double> values);

/// The median of the logs of each boot's samples. A sample of zero or less counts as the lowest. Nothing if
/// that leaves any boot without a finite log: leaving out only those would bias the rest.
std::optional<std::vector<double>> boot_logs(std::span<const BootSamples> boots);

/// Nothing for fewer than two values.
std::optional<RunSummary> summary_of(const std::vector<double>& values);

/// One side of a comparison, on the log scale.
struct Level {
  int count = 0;
  double mean = 0;
  /// Unknown with a single value.
  std::optional<double> sd;
};

/// The logs must not be empty.
Level level_of(const std::vector<double>& logs);

/// Welch's test of the difference between two levels.
struct WelchTest {
  double difference = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;
  /// In fractions of the reference, and not in logarithms.
  bool is_relative = false;
  /// The most that rounding can have added to the difference. No number of boots averages it out.
  double rounding = 0;

  /// The same test, with a known variance added to that of the difference.
  [[nodiscard]] WelchTest with_noise(double variance) const;
  /// Two-sided.
  [[nodiscard]] double p_value() const;
  /// Half the width of the interval that misses the true difference with probability `alpha`.
  [[nodiscard]] double half_width(double alpha) const;
};

/// Tests `other` minus `reference`. Nothing unless both have a standard deviation.
std::optional<WelchTest> welch_test(const Level& reference, const Level& other);

/// The same on the raw scale, in fractions of the reference's mean or, unless both means are positive, of the
/// one further from zero. Both need two runs, and one of the means must not be zero.
WelchTest relative_welch_test(const RunSummary& reference, const RunSummary& other);

}  // namespace bootsift
