#include "core/search/revert_test.hpp"

#include <cmath>
#include <map>

#include "core/stats/estimate.hpp"

namespace bootsift {
namespace {

Guess rates_of_ends(const BisectAnswer& found, const Evidence& evidence) {
  engine::Tally good_end;
  for (const Testimony& testimony : evidence.observations) {
    const bool is_boot =
        testimony.kind == Observation::Kind::good || testimony.kind == Observation::Kind::bad;
    if (is_boot && testimony.point.empty() && testimony.reverted.empty()) {
      good_end.add(testimony.kind == Observation::Kind::bad ? 1 : 0);
    }
  }
  constexpr double rarely = 0.01;
  const double bad = std::min(found.failure_rate.value_or(1), 1 - rarely);
  return {.good = std::clamp(good_end.sum / (good_end.count + 1), rarely, std::max(rarely, bad / 2)),
          .bad = bad};
}

Guess levels_of_ends(const BisectAnswer& found, const Evidence& evidence) {
  std::map<ConfigId, engine::Tally> tallies;
  for (const Testimony& testimony : evidence.observations) {
    if (testimony.kind == Observation::Kind::measured && testimony.reverted.empty()) {
      tallies[testimony.config].add(testimony.value);
    }
  }
  double scatter = 0;
  double freedom = 0;
  for (const auto& [config, tally] : tallies) {
    scatter += tally.scatter();
    freedom += tally.count - 1;
  }
  const engine::Tally& good = tallies[evidence.good_end().id];
  const double level = good.count > 0 ? good.mean() : 0;
  // A bad end that always times out has no level. Any that is far from the good end's will do.
  constexpr double far = 1;
  return {.good = level,
          .bad = level + (found.gap ? found.gap->estimate : far),
          .variance = std::max(scatter / std::max(freedom, 1.0), smallest_log_sd * smallest_log_sd)};
}

}  // namespace

RevertTest::RevertTest(const BisectQuestion& question, const BisectAnswer& found, const Evidence& evidence)
    : question_(question),
      ends_(question.is_measured ? levels_of_ends(found, evidence) : rates_of_ends(found, evidence)),
      bet_(odds_needed(1, question.confidence), ends_) {}

bool RevertTest::wants_reverted() const {
  // The search's own coin has other numbers.
  const std::uint64_t seed = ~question_.seed;
  return !coin_picks_suspect(seed, static_cast<std::uint64_t>(reverted_.count + as_it_is_.count));
}

double RevertTest::value_of(const Observation& boot) const {
  if (boot.kind == Observation::Kind::measured) {
    return boot.value;
  }
  const bool is_bad = boot.kind == Observation::Kind::bad;
  if (question_.is_measured) {
    return is_bad ? ends_.bad : ends_.good;
  }
  return is_bad ? 1 : 0;
}

double RevertTest::gain_error() const {
  const double freedom = std::max(reverted_.count + as_it_is_.count - 2, 1.0);
  const double variance = (reverted_.scatter() + as_it_is_.scatter()) / freedom;
  return std::sqrt(variance / reverted_.count + variance / as_it_is_.count);
}

void RevertTest::observe(bool is_reverted, const Observation& boot) {
  if (verdict_) {
    return;
  }
  (is_reverted ? reverted_ : as_it_is_).add(value_of(boot));
  const BlindTest::State state = bet_.add(!is_reverted, boot);
  // A bet can be won on boots of one side alone, but the size of the gain needs both.
  if (std::min(reverted_.count, as_it_is_.count) < 2) {
    return;
  }
  if (state == BlindTest::State::passed) {
    constexpr double share_that_fixes = 0.75;
    const double gap = ends_.bad - ends_.good;
    const bool is_whole = gain() >= share_that_fixes * gap || gain() + 2 * gain_error() >= gap;
    verdict_ = is_whole ? RevertVerdict::fixes : RevertVerdict::partly;
  } else if (state == BlindTest::State::failed) {
    judge_after_loss();
  }
}

void RevertTest::judge_after_loss() {
  constexpr double least_boots = 3;
  constexpr double most_boots = 30;
  constexpr int most_bets = 3;
  const double boots = std::min(reverted_.count, as_it_is_.count);
  if (boots < least_boots) {
    return;
  }
  const double gap = ends_.bad - ends_.good;
  if (bets_ < most_bets && gain() > std::max(gap / 10, 2 * gain_error())) {
    Guess guess{.good = reverted_.mean(), .bad = as_it_is_.mean(), .variance = ends_.variance};
    if (!question_.is_measured) {
      constexpr double rarely = 0.01;
      guess = {.good = std::max(guess.good, rarely), .bad = std::min(guess.bad, 1 - rarely)};
    }
    bet_ = BlindTest(odds_needed(++bets_, question_.confidence), guess);
  } else if (gain() + 3 * gain_error() < gap / 2 || boots >= most_boots) {
    verdict_ = RevertVerdict::does_not_fix;
  }
}

}  // namespace bootsift
