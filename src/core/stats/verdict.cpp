#include "core/stats/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bootsift {

std::string_view verdict_name(Verdict verdict) {
  switch (verdict) {
    case Verdict::better:
      return "better";
    case Verdict::worse:
      return "worse";
    case Verdict::same:
      return "same";
    case Verdict::inconclusive:
      break;
  }
  return "inconclusive";
}

std::vector<bool> holm_rejections(const std::vector<double>& p_values, double alpha) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  std::vector<bool> rejected(p_values.size());
  std::size_t left = order.size();
  for (const std::size_t index : order) {
    if (p_values[index] > alpha / static_cast<double>(left--)) {
      break;
    }
    rejected[index] = true;
  }
  return rejected;
}

std::vector<Verdict> judge_family(const std::vector<Measured>& family, const Look& look) {
  const double margin = std::log1p(look.margin_percent / 100);
  std::vector<Verdict> verdicts(family.size(), Verdict::inconclusive);
  std::vector<std::size_t> tested;
  std::vector<double> p_values;
  for (std::size_t i = 0; i < family.size(); ++i) {
    if (const auto& settled = family[i].settled; settled || family[i].is_pending) {
      verdicts[i] = settled.value_or(Verdict::inconclusive);
      tested.push_back(i);
      p_values.push_back(settled && settled != Verdict::same ? 0 : 1);
    } else if (const auto& test = family[i].test) {
      const bool same = std::abs(test->difference) + test->half_width(look.alpha) < margin;
      verdicts[i] = same ? Verdict::same : Verdict::inconclusive;
      tested.push_back(i);
      p_values.push_back(
          same ? 1 : std::max(test->with_noise(family[i].luck).p_value(), family[i].second_p_value));
    }
  }
  const std::vector<bool> rejected = holm_rejections(p_values, look.alpha);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    if (const Measured& member = family[tested[i]]; rejected[i] && !member.settled) {
      const bool improved = (member.test.value().difference > 0) == (member.better == Better::higher);
      verdicts[tested[i]] = improved ? Verdict::better : Verdict::worse;
    }
  }
  return verdicts;
}

}  // namespace bootsift
