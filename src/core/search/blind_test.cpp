#include "core/search/blind_test.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/estimate.hpp"

namespace bootsift {
namespace {

/// The finaliser of SplitMix64.
std::uint64_t scrambled(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

double usable_variance(double variance) { return std::max(variance, smallest_log_sd * smallest_log_sd); }

}  // namespace

BlindTest::BlindTest(double odds_needed, const Guess& guess) : odds_needed_(odds_needed), guess_(guess) {}

BlindTest::State BlindTest::add(bool is_suspect, double value) {
  constexpr double least_stake = 0.02;
  // A guess that has lost its edge bets nothing, and would never end.
  constexpr int most_boots = 400;
  // A flaky test loses nearly all on one fluke, and must be able to win it back.
  const double hopeless_odds = guess_.variance ? 0.05 : 0.001;
  if (state_ != State::going_on) {
    return state_;
  }
  const double stake = std::clamp(chance_of_suspect(value), least_stake, 1 - least_stake);
  odds_ *= 2 * (is_suspect ? stake : 1 - stake);
  learn(is_suspect, value);
  if (odds_ >= odds_needed_) {
    state_ = State::passed;
  } else if (odds_ < hopeless_odds || ++boots_ >= most_boots) {
    state_ = State::failed;
  }
  return state_;
}

BlindTest::State BlindTest::add(bool is_suspect, const Observation& boot) {
  if (boot.kind == Observation::Kind::measured) {
    return add(is_suspect, boot.value);
  }
  if (boot.kind == Observation::Kind::bad) {
    return add(is_suspect, guess_.variance ? guess_.bad : 1);
  }
  return boot.kind == Observation::Kind::good ? add(is_suspect, guess_.variance ? guess_.good : 0) : state_;
}

double BlindTest::chance_of_suspect(double value) const {
  if (!guess_.variance) {
    const double if_good = value > 0 ? guess_.good : 1 - guess_.good;
    const double if_bad = value > 0 ? guess_.bad : 1 - guess_.bad;
    return if_good + if_bad > 0 ? if_bad / (if_good + if_bad) : 0.5;
  }
  // Never a bet that the suspect is the better one: passing must mean that it is worse.
  const double step = std::max(guess_.bad - guess_.good, 0.0);
  const double above_middle = value - (guess_.good + guess_.bad) / 2;
  return 1 / (1 + std::exp(-above_middle * step / usable_variance(*guess_.variance)));
}

void BlindTest::learn(bool is_suspect, double value) {
  constexpr double pace = 0.1;
  double& expected = is_suspect ? guess_.bad : guess_.good;
  if (!guess_.variance) {
    expected += pace * (value - expected);
    guess_.good = std::min(guess_.good, guess_.bad);
    return;
  }
  // Both levels follow the machine together.
  const double variance = usable_variance(*guess_.variance);
  const double error = std::clamp(value - expected, -3 * std::sqrt(variance), 3 * std::sqrt(variance));
  guess_.good += pace * error;
  guess_.bad += pace * error;
  guess_.variance = variance + pace * (error * error - variance);
}

double odds_needed(int number, double confidence) { return number * (number + 1.0) / (1 - confidence); }

bool coin_picks_suspect(std::uint64_t seed, std::uint64_t number) {
  return scrambled(scrambled(seed) + number) >> 63 != 0;
}

}  // namespace bootsift
