#include <algorithm>

#include "core/search/machine_move.hpp"
#include "core/search/signal.hpp"
#include "core/stats/estimate.hpp"

namespace bootsift::engine {
namespace {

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

Level level_from(const Tally& tally) {
  return {static_cast<int>(tally.count), tally.mean(), std::sqrt(tally.scatter() / (tally.count - 1))};
}

/// Two unknown levels with Gaussian noise of unknown size, after wild values have been pulled in.
class MeasuredSignal final : public Signal {
 public:
  MeasuredSignal(const Kernels& kernels, const Gate& gate) : kernels_(kernels), gate_(gate) {
    const Record& good = *kernels[good_place];
    const Record& bad = *kernels[bad_place];
    const double noise = robust_noise(kernels);
    origin_ = good.values.empty() ? 0 : median(good.values);
    const double measured_gap = bad.values.empty() ? 0 : median(bad.values) - origin_;
    // A timeout has no value. It takes the bad end's or, failing that, one that is plainly not the good
    // end's.
    const double plainly_worse = std::max(10 * noise, 3 * gate.margin);
    const double gap = bad.mostly_fails() ? std::max(measured_gap, plainly_worse) : measured_gap;
    const double reach = std::max({4 * noise, std::abs(gap) / 2, 2 * gate.margin});
    lowest_ = std::min(gap, 0.0) - reach;
    highest_ = bad.mostly_fails() ? gap : std::max(gap, 0.0) + reach;
    const double timeout = gap > gate.margin ? gap : highest_;

    double scatter = 0;
    for (const Record* kernel : kernels) {
      Tally& tally = tallies_.emplace_back();
      for (const double value : kernel->values) {
        tally.add(pulled_in(value));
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
    if (boots < boots_to_trust_a_level) {
      return next_end();
    }
    if (kernels_[good_place]->mostly_fails()) {
      return boots < 2 * boots_to_trust_a_level ? next_end() : Ends::undecidable;
    }
    const double gap = rise(good_place, bad_place);
    const bool is_small = gap < gate_.margin;
    if (is_small && is_plainly_small(gap, boots)) {
      return Ends::same;
    }
    if (gap >= errors_to_differ * error(good_place, bad_place) &&
        (!is_small || boots >= boots_to_settle_the_margin)) {
      return Ends::differ;
    }
    return boots < most_boots ? next_end() : Ends::undecidable;
  }

  [[nodiscard]] bool has_machine_moved() const override {
    constexpr double least_share_of_gap = 0.4;
    if (std::min(tallies_[good_place].count, tallies_[bad_place].count) < boots_to_trust_a_level) {
      return false;
    }
    std::vector<TimedValue> boots;
    for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
      const Record& record = *kernels_[kernel];
      for (std::size_t boot = 0; boot < record.values.size(); ++boot) {
        boots.push_back({record.moments[boot], kernel, pulled_in(record.values[boot])});
      }
    }
    const double gap = std::max(rise(good_place, bad_place), gate_.margin);
    return shows_a_move(std::move(boots), kernels_.size(), least_share_of_gap * gap);
  }

  [[nodiscard]] Fit fit(const Tally& good, const Tally& bad) const override {
    const double count = good.count + bad.count;
    const double variance = std::max((good.scatter() + bad.scatter()) / (count - 2), smallest_variance);
    const double errors = (bad.mean() - good.mean()) * std::sqrt(good.count * bad.count / count / variance);
    return {std::log(chance_of_worse(errors)) -
                (std::log(good.count * bad.count) + (count - 2) * std::log(variance)) / 2,
            {origin_ + good.mean(), origin_ + bad.mean(), variance}};
  }

  [[nodiscard]] std::optional<double> log_likelihood_of_no_step() const override { return std::nullopt; }

  /// A closed form that is exact for weak and for strong signals, and a few percent high in between.
  [[nodiscard]] double information(double chance, const Guess& guess, int boots) const override {
    const double strength =
        std::clamp((guess.bad - guess.good) / std::sqrt(guess.variance.value()), 0.3, 12.0);
    const double all = entropy(chance);
    const double if_weak = chance * (1 - chance) * strength * strength * boots / 2;
    return all > 0 ? -all * std::expm1(-if_weak / all) : 0;
  }

  [[nodiscard]] double error(std::size_t before, std::size_t after) const override {
    return std::sqrt(variance_ / tallies_[before].count + variance_ / tallies_[after].count);
  }

 private:
  [[nodiscard]] double pulled_in(double value) const {
    return std::clamp(value - origin_, lowest_, highest_);
  }

  /// In the order ABBA, which cancels a steady drift.
  [[nodiscard]] Ends next_end() const {
    const auto good = static_cast<int>(tallies_[good_place].count);
    const auto bad = static_cast<int>(tallies_[bad_place].count);
    return good < bad || (good == bad && good % 2 == 0) ? Ends::boot_good : Ends::boot_bad;
  }

  [[nodiscard]] bool is_plainly_small(double gap, double boots) const {
    constexpr double boots_to_drop_a_part = 10;
    if (gate_.is_part) {
      return gap + error(good_place, bad_place) < gate_.margin || boots >= boots_to_drop_a_part;
    }
    const WelchTest test = *welch_test(level_from(tallies_[good_place]), level_from(tallies_[bad_place]));
    return gap + test.half_width((1 - gate_.confidence) / 2) < gate_.margin;
  }

  Kernels kernels_;
  Gate gate_;
  /// Tallies count from here, and values are held between the two limits.
  double origin_ = 0;
  double lowest_ = 0;
  double highest_ = 0;
  std::vector<Tally> tallies_;
  /// Between boots of one kernel, so that further steps do not count as noise.
  double variance_ = 0;
  double freedom_ = 0;
};

}  // namespace

std::unique_ptr<Signal> measured_signal(const Kernels& kernels, const Gate& gate) {
  return std::make_unique<MeasuredSignal>(kernels, gate);
}

}  // namespace bootsift::engine
