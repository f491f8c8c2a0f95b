#pragma once

#include <cmath>
#include <memory>
#include <numbers>

#include "core/search/blind_test.hpp"
#include "core/search/ledger.hpp"

namespace bootsift::engine {

/// Sums over some boots. For a test, a failure is 1 and a pass 0.
struct Tally {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value, double times = 1) { *this += {times, times * value, times * value * value}; }
  Tally& operator+=(const Tally& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    return *this;
  }
  [[nodiscard]] double mean() const { return sum / count; }
  /// The sum of squared deviations from the mean.
  [[nodiscard]] double scatter() const { return count > 0 ? std::fmax(squares - sum * mean(), 0) : 0; }
};

/// The places of the two ends in every list of kernels and of sites.
constexpr std::size_t good_place = 0;
constexpr std::size_t bad_place = 1;

enum class Ends { boot_good, boot_bad, differ, same, undecidable };

/// A step between two pools of boots.
struct Fit {
  /// With the levels and the noise integrated out.
  double log_likelihood = 0;
  Guess guess;
};

/// The noise model: what boots say about a step. It is made from the records of the kernels in play, the good
/// end first and the bad end second, and refers to them by their place in that list.
class Signal {
 public:
  virtual ~Signal() = default;
  [[nodiscard]] virtual const Tally& tally(std::size_t kernel) const = 0;
  [[nodiscard]] virtual Ends judge_ends() const = 0;
  /// Whether kernels that were booted both before and after some moment have moved together. Never for a
  /// test.
  [[nodiscard]] virtual bool has_machine_moved() const = 0;
  [[nodiscard]] virtual Fit fit(const Tally& good, const Tally& bad) const = 0;
  /// Of all kernels being alike, on the scale of fit(). Nothing where judge_ends() has ruled that out.
  [[nodiscard]] virtual std::optional<double> log_likelihood_of_no_step() const = 0;
  /// What some boots of a point that is bad with the given chance are expected to tell, in nats.
  [[nodiscard]] virtual double information(double chance, const Guess& guess, int boots) const = 0;
  /// The standard error of a rise. Infinite for a test, and if either has not been booted.
  [[nodiscard]] virtual double error(std::size_t before, std::size_t after) const = 0;

  /// Both must have been booted.
  [[nodiscard]] double rise(std::size_t before, std::size_t after) const {
    return tally(after).mean() - tally(before).mean();
  }
  /// Whether the second is worse by more than both `least` and so many standard errors.
  [[nodiscard]] bool is_worse(std::size_t before, std::size_t after, double least, double errors) const {
    return rise(before, after) > std::fmax(least, errors * error(before, after));
  }
};

using Kernels = std::vector<const Record*>;

/// When two ends count as the same.
struct Gate {
  double confidence = 0;
  /// As a difference of logs.
  double margin = 0;
  /// The ends are those of a part of the range. That is dropped on less evidence, as no verdict rests on it.
  bool is_part = false;
};

std::unique_ptr<Signal> measured_signal(const Kernels& kernels, const Gate& gate);
std::unique_ptr<Signal> test_signal(const Kernels& kernels, const Gate& gate);

/// A difference of this many standard errors is beyond chance.
constexpr double clear_errors = 3;
/// Fewer boots than this say little of a kernel's level.
constexpr int boots_to_trust_a_level = 3;

/// That a rise of this many standard errors is a rise in truth. Never quite 0.
inline double chance_of_worse(double errors) {
  return std::fmax(std::erfc(-errors / std::numbers::sqrt2) / 2, 1e-300);
}

/// In nats.
inline double entropy(double chance) {
  return chance <= 0 || chance >= 1 ? 0 : -chance * std::log(chance) - (1 - chance) * std::log1p(-chance);
}

}  // namespace bootsift::engine
