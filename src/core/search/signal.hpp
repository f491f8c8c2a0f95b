#pragma once

#include <cmath>
#include <memory>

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

/// The noise model: what boots say about a step. It is made from the records of the kernels in play, the good
/// end first and the bad end second, and refers to them by their place in that list.
class Signal {
 public:
  virtual ~Signal() = default;
  [[nodiscard]] virtual const Tally& tally(std::size_t kernel) const = 0;
  [[nodiscard]] virtual Ends judge_ends() const = 0;
  /// Of a step between these two pools, with the levels and the noise integrated out.
  [[nodiscard]] virtual double log_likelihood(const Tally& good, const Tally& bad) const = 0;
  /// How well one boot tells the two sides apart, in the unit that information() takes.
  [[nodiscard]] virtual double strength(const Tally& good, const Tally& bad) const = 0;
  /// What some boots of a point that is bad with the given chance are expected to tell, in nats.
  [[nodiscard]] virtual double information(double chance, double strength, int boots) const = 0;
  /// The kernel to boot before a step between two neighbours may be named, if any.
  [[nodiscard]] virtual std::optional<std::size_t> doubt(std::size_t before, std::size_t after) const = 0;
  /// Whether the second is worse by a clear amount, beyond chance. Never for a test.
  [[nodiscard]] virtual bool is_worse(std::size_t before, std::size_t after) const = 0;
  /// Nothing unless both were measured.
  [[nodiscard]] virtual std::optional<LogChange> change(std::size_t before, std::size_t after) const = 0;
  /// How far one kernel's mean is above another's, in standard errors.
  [[nodiscard]] virtual double excess(std::size_t before, std::size_t after) const = 0;
};

using Kernels = std::vector<const Record*>;

std::unique_ptr<Signal> measured_signal(const Kernels& kernels, double confidence, double margin_percent);
std::unique_ptr<Signal> test_signal(const Kernels& kernels, double confidence);

/// In nats.
inline double entropy(double chance) {
  return chance <= 0 || chance >= 1 ? 0 : -chance * std::log(chance) - (1 - chance) * std::log1p(-chance);
}

}  // namespace bootsift::engine
