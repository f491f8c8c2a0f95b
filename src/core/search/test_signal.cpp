#include <algorithm>
#include <array>
#include <limits>

#include "core/search/signal.hpp"

namespace bootsift::engine {
namespace {

/// How often a good and a bad kernel may fail, with the logs that weighing takes.
struct RatePair {
  double good = 0;
  double bad = 0;
  double log_prior = 0;
  double log_good_fails = std::log(good);
  double log_good_passes = std::log1p(-good);
  double log_bad_fails = std::log(bad);
  double log_bad_passes = std::log1p(-bad);
};

/// Most likely a good kernel never fails and a bad one always does.
const std::vector<RatePair>& rate_grid() {
  static const std::vector<RatePair> grid = [] {
    constexpr std::array good_rates{0.0001, 0.03, 0.1, 0.25};
    constexpr std::array bad_rates{0.9999, 0.9, 0.7, 0.5, 0.3, 0.15, 0.07};
    const auto prior = [](double rate, const auto& rates, double of_the_first) {
      return rate == rates.front() ? of_the_first
                                   : (1 - of_the_first) / static_cast<double>(rates.size() - 1);
    };
    std::vector<RatePair> pairs;
    for (const double good : good_rates) {
      for (const double bad : bad_rates) {
        if (bad >= 2 * good) {
          pairs.push_back({good, bad, std::log(prior(good, good_rates, 0.91) * prior(bad, bad_rates, 0.8))});
        }
      }
    }
    return pairs;
  }();
  return grid;
}

double passes_in(const Tally& tally) { return tally.count - tally.sum; }

/// Pass or fail, at a rate on each side that is not known.
class TestSignal final : public Signal {
 public:
  TestSignal(const Kernels& kernels, const Gate& gate) : risk_(1 - gate.confidence) {
    for (const Record* kernel : kernels) {
      Tally& tally = tallies_.emplace_back();
      tally.add(1, kernel->failures);
      tally.add(0, kernel->boots() - kernel->failures);
      all_ += tally;
    }
  }

  [[nodiscard]] const Tally& tally(std::size_t kernel) const override { return tallies_[kernel]; }

  [[nodiscard]] Ends judge_ends() const override {
    // A bad end is cleared once it would have shown a failure that came this rarely.
    constexpr double rarest_failure = 0.1;
    const Tally& bad = tallies_[bad_place];
    if (tallies_[good_place].count == 0) {
      return Ends::boot_good;
    }
    if (bad.sum == 0) {
      return std::pow(1 - rarest_failure, bad.count) < risk_ / 2 ? Ends::same : Ends::boot_bad;
    }
    // Passes mean little until a few failures have shown the rate.
    return all_.sum < std::min(4.0, std::floor(all_.count / 3)) ? Ends::boot_bad : Ends::differ;
  }

  [[nodiscard]] bool has_machine_moved() const override { return false; }

  [[nodiscard]] Fit fit(const Tally& good, const Tally& bad) const override {
    constexpr double negligible = -20;
    const auto log_weight = [&](const RatePair& rates) {
      return rates.log_prior + good.sum * rates.log_good_fails + passes_in(good) * rates.log_good_passes +
             bad.sum * rates.log_bad_fails + passes_in(bad) * rates.log_bad_passes;
    };
    const double best = log_weight(*std::ranges::max_element(rate_grid(), {}, log_weight));
    double total = 0;
    Guess sums{0, 0};
    for (const RatePair& rates : rate_grid()) {
      if (const double behind = log_weight(rates) - best; behind > negligible) {
        const double weight = std::exp(behind);
        total += weight;
        sums.good += weight * rates.good;
        sums.bad += weight * rates.bad;
      }
    }
    return {best + std::log(total), {sums.good / total, sums.bad / total}};
  }

  /// One rate everywhere, and any as likely as another.
  [[nodiscard]] std::optional<double> log_likelihood_of_no_step() const override {
    return std::lgamma(all_.sum + 1) + std::lgamma(passes_in(all_) + 1) - std::lgamma(all_.count + 2);
  }

  [[nodiscard]] double information(double chance, const Guess& guess, int boots) const override {
    const double if_bad = 1 - std::pow(1 - guess.bad, boots);
    const double if_good = 1 - std::pow(1 - guess.good, boots);
    return entropy(chance * if_bad + (1 - chance) * if_good) - chance * entropy(if_bad) -
           (1 - chance) * entropy(if_good);
  }

  [[nodiscard]] double error(std::size_t /*before*/, std::size_t /*after*/) const override {
    return std::numeric_limits<double>::infinity();
  }

 private:
  double risk_;
  std::vector<Tally> tallies_;
  Tally all_;
};

}  // namespace

std::unique_ptr<Signal> test_signal(const Kernels& kernels, const Gate& gate) {
  return std::make_unique<TestSignal>(kernels, gate);
}

}  // namespace bootsift::engine
