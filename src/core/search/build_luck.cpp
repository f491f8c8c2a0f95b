#include "core/search/build_luck.hpp"

#include <algorithm>
#include <array>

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
  double chance_of_worse = 0;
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
          chance_of_worse((bad.mean() - good.mean()) / error)};
}

}  // namespace

double chance_despite_luck(const Field& field, const Signal& signal, std::size_t cell) {
  struct Case {
    double log_weight;
    double share_in_favour;
  };
  const std::vector<double> weights = field.cell_weights();
  std::vector<Case> cases;
  for (std::size_t other = 0; other < weights.size(); ++other) {
    if (other != cell && (weights[other] == 0 || sides_of(field, signal, other).parts_twins)) {
      continue;
    }
    for (const auto& [ratio, prior] : luck_sizes) {
      const LuckFit fit = fit_with_luck(field, signal, other, ratio);
      const double log_weight = fit.log_likelihood + std::log(prior * weights[other]);
      // That the cell's own step is none counts against it, or the only cell of a short range could not lose.
      cases.push_back(other == cell ? Case{log_weight, fit.chance_of_worse}
                                    : Case{log_weight + std::log(fit.chance_of_worse), 0});
    }
  }
  const double best = std::ranges::max(cases, {}, &Case::log_weight).log_weight;
  double in_favour = 0;
  double total = 0;
  for (const Case& one : cases) {
    const double weight = std::exp(one.log_weight - best);
    in_favour += weight * one.share_in_favour;
    total += weight;
  }
  return in_favour / total;
}

}  // namespace bootsift::engine
