#pragma once

#include "core/model/revert_verdict.hpp"
#include "core/search/blind_test.hpp"
#include "core/search/evidence.hpp"
#include "core/search/signal.hpp"

namespace bootsift {

/// Whether the bad end gets better when the culprits are reverted on it, and by how much.
///
/// A coin chooses each boot. `fixes` and `partly` need the blind test, which bets that the revert gives back
/// the whole step. A revert that gives back only a part loses that bet, so after a loss the boots go on until
/// they show either no gain, or one that is worth a second bet.
class RevertTest {
 public:
  /// `found` is what the search said from this evidence.
  RevertTest(const BisectQuestion& question, const BisectAnswer& found, const Evidence& evidence);

  void observe(bool is_reverted, const Observation& boot);

  /// Nothing while it needs more boots.
  [[nodiscard]] std::optional<RevertVerdict> verdict() const { return verdict_; }
  /// Which side to boot next.
  [[nodiscard]] bool wants_reverted() const;

 private:
  [[nodiscard]] double value_of(const Observation& boot) const;
  /// How much better the reverted side is, and the standard error of that.
  [[nodiscard]] double gain() const { return as_it_is_.mean() - reverted_.mean(); }
  [[nodiscard]] double gain_error() const;
  void judge_after_loss();

  const BisectQuestion& question_;
  /// The levels, or rates of failure, of the search's two ends.
  Guess ends_;
  BlindTest bet_;
  int bets_ = 1;
  engine::Tally reverted_;
  engine::Tally as_it_is_;
  std::optional<RevertVerdict> verdict_;
};

}  // namespace bootsift
