#pragma once

#include <cstddef>
#include <vector>

namespace bootsift {

/// The counts of orders stay exact in a double up to this many values a side.
constexpr std::size_t most_ranked = 25;

/// The exact two-sided p value of the rank-sum test. A tie counts half for each side.
double rank_sum_p_value(const std::vector<double>& first, const std::vector<double>& second);

}  // namespace bootsift
