#pragma once

#include "core/stats/comparison.hpp"

namespace bootsift {

/// Tests `to` minus `from`, allowing for their last printed digit, and for `boot_noise` on a side that is
/// judged from the runs of one boot. Nothing if either has too few values.
std::optional<WelchTest> test_difference(const Metric& metric, const MetricValue& from, const MetricValue& to,
                                         double boot_noise);

bool is_time(const Metric& metric);

/// Whether it is zero in every boot.
bool is_always_zero(const MetricValue& side);

}  // namespace bootsift
