#include "core/search/machine_move.hpp"

#include <algorithm>

#include "core/search/signal.hpp"

namespace bootsift::engine {
namespace {

/// One kernel's later boots less its earlier ones, as a weight and the weighted difference.
std::pair<double, double> shift_of(const Tally& earlier, const Tally& all) {
  const double later = all.count - earlier.count;
  if (earlier.count == 0 || later == 0) {
    return {0, 0};
  }
  const double weight = earlier.count * later / all.count;
  return {weight, weight * ((all.sum - earlier.sum) / later - earlier.mean())};
}

}  // namespace

bool shows_a_move(std::vector<TimedValue> boots, std::size_t kernels, double least) {
  constexpr double least_freedom = 6;
  constexpr double errors = 3.5;
  // One boot on each side weighs a half. Anything less is rounding.
  constexpr double least_weight = 0.4;
  std::vector<Tally> all(kernels);
  for (const TimedValue& boot : boots) {
    all[boot.kernel].add(boot.value);
  }
  double scatter = 0;
  double freedom = 0;
  for (const Tally& tally : all) {
    scatter += tally.scatter();
    freedom += std::max(tally.count - 1, 0.0);
  }
  if (freedom < least_freedom) {
    return false;
  }
  // The second factor widens the limit as Student's t does.
  const double limit = errors * errors * (1 + 8 / freedom) / (freedom - 1);

  std::ranges::sort(boots, {}, &TimedValue::moment);
  std::vector<Tally> earlier(kernels);
  double weight = 0;
  double weighted_shift = 0;
  for (const TimedValue& boot : boots) {
    const auto before = shift_of(earlier[boot.kernel], all[boot.kernel]);
    earlier[boot.kernel].add(boot.value);
    const auto after = shift_of(earlier[boot.kernel], all[boot.kernel]);
    weight += after.first - before.first;
    weighted_shift += after.second - before.second;
    if (weight < least_weight) {
      continue;
    }
    const double shift = weighted_shift / weight;
    const double explained = shift * weighted_shift;
    if (std::abs(shift) > least && explained > limit * (scatter - explained)) {
      return true;
    }
  }
  return false;
}

}  // namespace bootsift::engine
