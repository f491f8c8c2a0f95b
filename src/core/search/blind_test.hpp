#pragma once

#include <cstdint>

#include "core/search/bisector.hpp"

namespace bootsift {

/// What boots of a sound kernel and of a guilty one are expected to show.
struct Guess {
  /// Two levels or, for a test, two rates of failure.
  double good = 0;
  double bad = 1;
  /// Between boots. Nothing for a test.
  std::optional<double> variance;
};

/// Whether a suspect kernel is worse than its rival. A fair coin picks which of the two to boot, and the test
/// bets on the coin from the boot's result alone. If the two make no difference then no result can know the
/// coin, whatever the machine does, so the bet is fair and reaches odds of K at most once in K tests. A poor
/// guess only costs boots.
///
/// That holds only if every boot is fresh, the coin is never balanced, and nothing but the kernel depends on
/// it.
class BlindTest {
 public:
  enum class State { going_on, passed, failed };

  BlindTest(double odds_needed, const Guess& guess);

  /// `value` is higher nearer the bad level. For a test, a failure is 1 and a pass 0. Ignored once it is
  /// over.
  State add(bool is_suspect, double value);
  /// Takes a boot of any kind. Among measurements, `bad` counts as the bad level and `good` as the good one.
  State add(bool is_suspect, const Observation& boot);
  /// For a better guess from earlier boots.
  void guess_again(const Guess& guess) { guess_ = guess; }

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] double odds() const { return odds_; }

 private:
  [[nodiscard]] double chance_of_suspect(double value) const;
  void learn(bool is_suspect, double value);

  double odds_needed_;
  Guess guess_;
  double odds_ = 1;
  int boots_ = 0;
  State state_ = State::going_on;
};

/// The odds that a run's `number`-th test needs, from 1. The risks of all its tests add up to 1 - confidence.
double odds_needed(int number, double confidence);

/// A fair coin: whether the boot with this number is of the suspect. No number may be used for two boots.
bool coin_picks_suspect(std::uint64_t seed, std::uint64_t number);

}  // namespace bootsift
