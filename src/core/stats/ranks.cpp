#include "core/stats/ranks.hpp"

#include <algorithm>
#include <numeric>

namespace bootsift {
namespace {

/// For each number of pairs that the first side wins, how many orders of the values give it. These are the
/// coefficients of the product of (1 - q^(second + i)) / (1 - q^i), for i from 1 to `first`.
std::vector<double> orders_by_wins(std::size_t first, std::size_t second) {
  std::vector<double> orders(first * second + 1);
  orders[0] = 1;
  for (std::size_t i = 1; i <= first; ++i) {
    for (std::size_t wins = orders.size() - 1; wins >= second + i; --wins) {
      orders[wins] -= orders[wins - second - i];
    }
    for (std::size_t wins = i; wins < orders.size(); ++wins) {
      orders[wins] += orders[wins - i];
    }
  }
  return orders;
}

}  // namespace

double rank_sum_p_value(const std::vector<double>& first, const std::vector<double>& second) {
  std::ptrdiff_t half_wins = 0;
  for (const double one : first) {
    for (const double other : second) {
      half_wins += (one > other ? 1 : 0) + (one >= other ? 1 : 0);
    }
  }
  const std::ptrdiff_t pairs = std::ssize(first) * std::ssize(second);
  const std::ptrdiff_t fewer_wins = (std::min(half_wins, 2 * pairs - half_wins) + 1) / 2;
  const std::vector<double> orders = orders_by_wins(first.size(), second.size());
  const double as_extreme = std::accumulate(orders.begin(), orders.begin() + fewer_wins + 1, 0.0);
  return std::min(1.0, 2 * as_extreme / std::accumulate(orders.begin(), orders.end(), 0.0));
}

}  // namespace bootsift
