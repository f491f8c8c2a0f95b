#include <algorithm>

#include "core/search/signal.hpp"

namespace bootsift::engine {
namespace {

/// Priors. A bad kernel fails always, or at any rate. A good one never fails, or at about one boot in ten.
constexpr double chance_of_always_failing = 0.3;
constexpr double chance_of_flukes = 0.01;
constexpr double passes_per_fluke = 9;
/// A bad end is cleared once it would have shown a failure that came this rarely.
constexpr double rarest_failure = 0.1;

double passes_in(const Tally& tally) { return tally.count - tally.sum; }

double log_beta(double a, double b) { return std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b); }

/// Pass or fail, at a rate on each side that is not known.
class TestSignal final : public Signal {
 public:
  TestSignal(const Kernels& kernels, double confidence) : risk_(1 - confidence) {
    for (const Record* kernel : kernels) {
      Tally& tally = tallies_.emplace_back();
      tally.add(1, kernel->failures);
      tally.add(0, kernel->boots() - kernel->failures);
      all_ += tally;
    }
  }

  [[nodiscard]] const Tally& tally(std::size_t kernel) const override { return tallies_[kernel]; }

  [[nodiscard]] Ends judge_ends() const override {
    const Tally& good = tallies_[good_place];
    const Tally& bad = tallies_[bad_place];
    if (good.count == 0) {
      return Ends::boot_good;
    }
    if (good.sum > 0) {
      return judge_failing_ends();
    }
    if (bad.sum == 0) {
      return std::pow(1 - rarest_failure, bad.count) < risk_ / 2 ? Ends::same : Ends::boot_bad;
    }
    // Passes mean little until a few failures have shown the rate.
    return all_.sum < std::min(4.0, std::floor(all_.count / 3)) ? Ends::boot_bad : Ends::differ;
  }

  [[nodiscard]] double log_likelihood(const Tally& good, const Tally& bad) const override {
    const double flukes = std::log(chance_of_flukes * passes_per_fluke) +
                          log_beta(good.sum + 1, passes_in(good) + passes_per_fluke);
    const double sometimes =
        std::log(1 - chance_of_always_failing) + log_beta(bad.sum + 1, passes_in(bad) + 1);
    return (good.sum > 0 ? flukes : std::log(1 - chance_of_flukes + std::exp(flukes))) +
           (passes_in(bad) > 0 ? sometimes : std::log(chance_of_always_failing + std::exp(sometimes)));
  }

  /// The expected rate of failure on the bad side.
  [[nodiscard]] double strength(const Tally& /*good*/, const Tally& bad) const override {
    const double rate = (bad.sum + 1) / (bad.count + 2);
    if (passes_in(bad) > 0) {
      return rate;
    }
    const double sometimes = (1 - chance_of_always_failing) / (bad.count + 1);
    return (chance_of_always_failing + sometimes * rate) / (chance_of_always_failing + sometimes);
  }

  [[nodiscard]] double information(double chance, double strength, int boots) const override {
    const double caught = 1 - std::pow(1 - strength, boots);
    return entropy(chance * caught) - chance * entropy(caught);
  }

  [[nodiscard]] std::optional<std::size_t> doubt(std::size_t before, std::size_t after) const override {
    if (tallies_[after].sum < 2) {
      return after;
    }
    // Rare failures may be flukes of a good kernel. The bad end's own rate tells which.
    if (2 * tallies_[bad_place].count < passes_in(tallies_[after])) {
      return bad_place;
    }
    return tallies_[before].count < 3 ? std::optional(before) : std::nullopt;
  }

  [[nodiscard]] bool is_worse(std::size_t /*before*/, std::size_t /*after*/) const override { return false; }

  [[nodiscard]] std::optional<LogChange> change(std::size_t /*before*/,
                                                std::size_t /*after*/) const override {
    return std::nullopt;
  }

  [[nodiscard]] double excess(std::size_t before, std::size_t after) const override {
    const Tally& from = tallies_[before];
    const Tally& to = tallies_[after];
    const double rate = (from.sum + to.sum) / (from.count + to.count);
    const double variance = rate * (1 - rate) * (1 / from.count + 1 / to.count);
    return variance > 0 ? (to.mean() - from.mean()) / std::sqrt(variance) : 0;
  }

 private:
  /// The good end has failed too, so the bad end must be shown to fail more often.
  [[nodiscard]] Ends judge_failing_ends() const {
    constexpr double errors_to_differ = 3.3;
    constexpr double boots_if_it_never_passes = 6;
    constexpr double most_boots = 60;
    const Tally& good = tallies_[good_place];
    const Tally& bad = tallies_[bad_place];
    const double boots = std::min(good.count, bad.count);
    if (boots > 0 && std::abs(excess(good_place, bad_place)) >= errors_to_differ) {
      return excess(good_place, bad_place) > 0 ? Ends::differ : Ends::same;
    }
    if (boots >= (passes_in(good) == 0 ? boots_if_it_never_passes : most_boots)) {
      return Ends::undecidable;
    }
    return good.count <= bad.count ? Ends::boot_good : Ends::boot_bad;
  }

  double risk_;
  std::vector<Tally> tallies_;
  Tally all_;
};

}  // namespace

std::unique_ptr<Signal> test_signal(const Kernels& kernels, double confidence) {
  return std::make_unique<TestSignal>(kernels, confidence);
}

}  // namespace bootsift::engine
