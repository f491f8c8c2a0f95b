#include <algorithm>
#include <numbers>

#include "core/search/signal.hpp"
#include "core/stats/estimate.hpp"

namespace bootsift::engine {
namespace {

constexpr double boots_to_trust_a_level = 3;
constexpr double smallest_variance = smallest_log_sd * smallest_log_sd;

/// The sd of one boot, from the differences between boots of one kernel. A few wild boots do not move it.
double robust_noise(const Kernels& kernels) {
  constexpr double median_difference_in_sds = 0.954;
  std::vector<double> differences;
  for (const Record* kernel : kernels) {
    for (std::size_t boot = 1; boot < kernel->values.size(); ++boot) {
      differences.push_back(std::abs(kernel->values[boot] - kernel->values[boot - 1]));
    }
  }
  const double noise = differences.empty() ? 0 : median(std::move(differences)) / median_difference_in_sds;
  return std::max(noise, smallest_log_sd);
}

bool mostly_times_out(const Record& kernel) { return 2 * kernel.failures > kernel.boots(); }

Level level_from(const Tally& tally) {
  return {static_cast<int>(tally.count), tally.mean(), std::sqrt(tally.scatter() / (tally.count - 1))};
}

/// Two unknown levels with Gaussian noise of unknown size, after wild values have been pulled in.
class MeasuredSignal final : public Signal {
 public:
  MeasuredSignal(const Kernels& kernels, double confidence, double margin_percent)
      : kernels_(kernels), risk_(1 - confidence), margin_(std::log1p(margin_percent / 100)) {
    const Record& good = *kernels[good_place];
    const Record& bad = *kernels[bad_place];
    const double noise = robust_noise(kernels);
    const double origin = good.values.empty() ? 0 : median(good.values);
    const double measured_gap = bad.values.empty() ? 0 : median(bad.values) - origin;
    // A timeout has no value. It takes the bad end's or, failing that, one that is plainly not the good
    // end's.
    const double plainly_worse = std::max(10 * noise, 3 * margin_);
    const double gap = mostly_times_out(bad) ? std::max(measured_gap, plainly_worse) : measured_gap;
    const double reach = std::max({4 * noise, std::abs(gap) / 2, 2 * margin_});
    const double lowest = std::min(gap, 0.0) - reach;
    const double highest = mostly_times_out(bad) ? gap : std::max(gap, 0.0) + reach;
    const double timeout = gap > margin_ ? gap : highest;

    double scatter = 0;
    for (const Record* kernel : kernels) {
      Tally& tally = tallies_.emplace_back();
      for (const double value : kernel->values) {
        tally.add(std::clamp(value - origin, lowest, highest));
      }
      tally.add(timeout, kernel->failures);
      tally.add(0, kernel->passes);
      scatter += tally.scatter();
      freedom_ += std::max(tally.count - 1, 0.0);
    }
    variance_ = std::max(scatter / std::max(freedom_, 1.0), smallest_variance);
  }

  [[nodiscard]] const Tally& tally(std::size_t kernel) const override { return tallies_[kernel]; }

  [[nodiscard]] Ends judge_ends() const override {
    constexpr double errors_to_differ = 4;
    constexpr double boots_to_settle_the_margin = 20;
    constexpr double most_boots = 200;
    const double boots = std::min(tallies_[good_place].count, tallies_[bad_place].count);
    const Ends boot_one =
        tallies_[good_place].count <= tallies_[bad_place].count ? Ends::boot_good : Ends::boot_bad;
    if (boots < boots_to_trust_a_level) {
      return boot_one;
    }
    if (mostly_times_out(*kernels_[good_place])) {
      return boots < 2 * boots_to_trust_a_level ? boot_one : Ends::undecidable;
    }
    const WelchTest test = *welch_test(level_from(tallies_[good_place]), level_from(tallies_[bad_place]));
    const bool is_small = test.difference < margin_;
    if (is_small && test.difference + test.half_width(risk_ / 2) < margin_) {
      return Ends::same;
    }
    if (test.difference >= errors_to_differ * test.standard_error &&
        (!is_small || boots >= boots_to_settle_the_margin)) {
      return Ends::differ;
    }
    return boots < most_boots ? boot_one : Ends::undecidable;
  }

  [[nodiscard]] double log_likelihood(const Tally& good, const Tally& bad) const override {
    const double count = good.count + bad.count;
    const double errors = separation(good, bad) * std::sqrt(good.count * bad.count / count);
    const double chance_of_worse = std::max(std::erfc(-errors / std::numbers::sqrt2) / 2, 1e-300);
    return std::log(chance_of_worse) -
           (std::log(good.count * bad.count) + (count - 2) * std::log(pooled_variance(good, bad))) / 2;
  }

  [[nodiscard]] double strength(const Tally& good, const Tally& bad) const override {
    return std::clamp(separation(good, bad), 0.3, 12.0);
  }

  /// A closed form that is exact for weak and for strong signals, and a few percent high in between.
  [[nodiscard]] double information(double chance, double strength, int boots) const override {
    const double all = entropy(chance);
    const double if_weak = chance * (1 - chance) * strength * strength * boots / 2;
    return all > 0 ? -all * std::expm1(-if_weak / all) : 0;
  }

  [[nodiscard]] std::optional<std::size_t> doubt(std::size_t before, std::size_t after) const override {
    const std::size_t fewer = tallies_[before].count <= tallies_[after].count ? before : after;
    if (tallies_[fewer].count < boots_to_trust_a_level) {
      return fewer;
    }
    // The likelihood assumes one step. Where the neighbours do not show most of the gap there may be several,
    // and then they must differ on their own evidence.
    const bool shows_the_gap = rise(before, after) >= 0.7 * rise(good_place, bad_place);
    return excess(before, after) >= (shows_the_gap ? 2 : 3.5) ? std::nullopt : std::optional(fewer);
  }

  [[nodiscard]] bool is_worse(std::size_t before, std::size_t after) const override {
    constexpr double least_share_of_gap = 0.1;
    return rise(before, after) > least_share_of_gap * rise(good_place, bad_place) &&
           excess(before, after) > 3 &&
           WelchTest{rise(before, after), error(before, after), freedom_}.p_value() < 0.002;
  }

  [[nodiscard]] std::optional<LogChange> change(std::size_t before, std::size_t after) const override {
    const Record& from = *kernels_[before];
    const Record& to = *kernels_[after];
    if (from.values.size() < 2 || to.values.size() < 2 || mostly_times_out(from) || mostly_times_out(to)) {
      return std::nullopt;
    }
    const WelchTest test = *welch_test(level_of(from.values), level_of(to.values));
    const double half = test.half_width(0.05);
    return LogChange{test.difference, test.difference - half, test.difference + half};
  }

  [[nodiscard]] double excess(std::size_t before, std::size_t after) const override {
    return rise(before, after) / error(before, after);
  }

 private:
  static double pooled_variance(const Tally& good, const Tally& bad) {
    return std::max((good.scatter() + bad.scatter()) / (good.count + bad.count - 2), smallest_variance);
  }
  static double separation(const Tally& good, const Tally& bad) {
    return (bad.mean() - good.mean()) / std::sqrt(pooled_variance(good, bad));
  }
  [[nodiscard]] double rise(std::size_t before, std::size_t after) const {
    return tallies_[after].mean() - tallies_[before].mean();
  }
  [[nodiscard]] double error(std::size_t before, std::size_t after) const {
    return std::sqrt(variance_ / tallies_[before].count + variance_ / tallies_[after].count);
  }

  Kernels kernels_;
  double risk_;
  double margin_;
  std::vector<Tally> tallies_;
  /// Between boots of one kernel, so that further steps do not count as noise.
  double variance_ = 0;
  double freedom_ = 0;
};

}  // namespace

std::unique_ptr<Signal> measured_signal(const Kernels& kernels, double confidence, double margin_percent) {
  return std::make_unique<MeasuredSignal>(kernels, confidence, margin_percent);
}

}  // namespace bootsift::engine
