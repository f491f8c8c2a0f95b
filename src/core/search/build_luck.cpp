#include "core/search/build_luck.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/stats/estimate.hpp"

namespace bootsift::engine {
namespace {

struct LuckSize {
  /// The variance between builds over the variance between boots.
  double ratio;
  double prior;
};

/// The last two are for machines so quiet that nearly all the scatter is luck.
constexpr std::array<LuckSize, 6> luck_sizes{
    {{0, 0.4}, {0.25, 0.25}, {1, 0.2}, {4, 0.12}, {16, 0.025}, {256, 0.005}}};

struct LuckFit {
  /// Of a step in either direction.
  double log_likelihood = 0;
  /// The step, in standard errors.
  double errors = 0;
  double freedom = 0;
};

LuckFit fit_with_luck(const Field& field, const Signal& signal, std::size_t cell, double ratio) {
  Tally good;
  Tally bad;
  double boots = 0;
  double scatter = 0;
  double log_spread = 0;
  std::size_t kernels_seen = 0;
  for (const Site& site : field.sites) {
    if (site.kernel < kernels_seen) {
      continue;
    }
    ++kernels_seen;
    if (const Tally& tally = signal.tally(site.kernel); tally.count > 0) {
      // However often it is booted, one binary counts for at most 1 / ratio boots.
      (field.holds(site, cell) ? bad : good).add(tally.mean(), tally.count / (1 + ratio * tally.count));
      boots += tally.count;
      scatter += tally.scatter();
      log_spread += std::log1p(ratio * tally.count);
    }
  }
  const double variance =
      std::max((scatter + good.scatter() + bad.scatter()) / (boots - 2), smallest_log_sd * smallest_log_sd);
  const double error = std::sqrt(variance / good.count + variance / bad.count);
  return {-(std::log(good.count * bad.count) + log_spread + (boots - 2) * std::log(variance)) / 2,
          (bad.mean() - good.mean()) / error, boots - 2};
}

/// Of no step at all against the step of the fit: Student's density at 0, over that of a flat prior that
/// reaches to twice the step.
double log_odds_of_no_step(const LuckFit& fit) {
  return std::log(2 * std::max(std::abs(fit.errors), 1.0) / std::sqrt(2 * std::numbers::pi)) -
         (fit.freedom + 1) / 2 * std::log1p(fit.errors * fit.errors / fit.freedom);
}

}  // namespace

double chance_despite_luck(const Field& field, const Signal& signal, std::size_t cell) {
  struct Case {
    double log_weight;
    bool is_in_favour;
  };
  const std::vector<double> weights = field.cell_weights();
  // Even odds that the ends differ by luck alone. Halving then sorts lucky binaries from unlucky ones into
  // what looks like a step.
  const double weight_of_no_step = std::reduce(weights.begin(), weights.end());
  std::vector<Case> cases;
  for (std::size_t other = 0; other < weights.size(); ++other) {
    if (other != cell && (weights[other] == 0 || sides_of(field, signal, other).parts_twins)) {
      continue;
    }
    for (const auto& [ratio, prior] : luck_sizes) {
      const LuckFit fit = fit_with_luck(field, signal, other, ratio);
      cases.push_back(
          {fit.log_likelihood + std::log(prior * weights[other]) + std::log(chance_of_worse(fit.errors)),
           other == cell});
      if (other == cell) {
        cases.push_back(
            {fit.log_likelihood + std::log(prior * weight_of_no_step) + log_odds_of_no_step(fit), false});
      }
    }
  }
  const double best = std::ranges::max(cases, {}, &Case::log_weight).log_weight;
  double in_favour = 0;
  double total = 0;
  for (const Case& one : cases) {
    const double weight = std::exp(one.log_weight - best);
    in_favour += one.is_in_favour ? weight : 0;
    total += weight;
  }
  return in_favour / total;
}

}  // namespace bootsift::engine
