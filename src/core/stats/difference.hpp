#pragma once

#include "core/stats/comparison.hpp"

namespace bootsift {

/// Tests `to` minus `from`, allowing for their last printed digit, and for `boot_noise` on a side that is
/// judged from the runs of one boot. Nothing if either has too few values.
std::optional<WelchTest> test_difference(const Metric& metric, const MetricValue& from, const MetricValue& to,
                                         double boot_noise);

/// The furthest that rounding can have moved the logarithm of a side that has one.
double log_rounding(const MetricValue& side);

bool is_time(const Metric& metric);

/// How much work `seconds` of a benchmark did, in a unit that holds for this metric alone: the time by the
/// speed. So it suits both a benchmark of fixed length and one of fixed work. Nothing if the metric is no
/// speed, as a count of errors is not.
std::optional<double> work_done(const Metric& metric, double value, double seconds);

/// Whether it is zero in every boot.
bool is_always_zero(const MetricValue& side);

}  // namespace bootsift
