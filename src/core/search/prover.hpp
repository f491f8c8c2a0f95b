#pragma once

#include <variant>

#include "core/search/blind_test.hpp"
#include "core/search/ledger.hpp"

namespace bootsift::engine {

/// What a search proposes: that the suspect is worse than each of its rivals.
struct Claim {
  Point suspect;
  /// At least one. All are built, and none is the suspect's twin.
  std::vector<Point> rivals;
  Guess guess;
  /// The candidates that are named if it holds.
  std::vector<std::uint32_t> members;
  /// If not, something could not be tested, and the members are a range.
  bool is_exact = true;
};

/// Takes turns between a search, which a subclass supplies, and the blind tests of what it proposes.
///
/// A replay must be quick and must not depend on when next() was called. So only observations change the
/// state, and a proof begins with the first blind boot that answers a plan.
class Prover : public Bisector {
 public:
  void observe(const Observation& observation) final;
  [[nodiscard]] std::optional<Request> next() final;

 protected:
  /// Nothing more, a boot, or a proof.
  using Plan = std::variant<std::monostate, Point, Claim>;

  Prover(const BisectQuestion& question, const Point& bad_end) : question_(question), ledger_(bad_end) {}

  [[nodiscard]] virtual Plan plan() = 0;
  /// Called after each observation, unless a proof is under way.
  virtual void settle() = 0;
  /// Called first whenever the ledger has changed.
  virtual void on_change() = 0;
  virtual void on_proved(const Claim& claim) = 0;
  virtual void on_refuted(const Claim& claim, const Point& rival) = 0;
  /// After each boot of a proof: false gives it up. The test may be handed a better guess.
  virtual bool review(const Claim& /*claim*/, BlindTest& /*test*/) { return true; }
  /// How much of a point's value is explained already.
  [[nodiscard]] virtual double known_part(const Point& /*point*/) const { return 0; }

  [[nodiscard]] const BisectQuestion& question() const { return question_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }
  /// A few of these end the search.
  void count_setback() { ++setbacks_; }

 private:
  struct Proof {
    Claim claim;
    double odds_needed = 0;
    std::size_t rival = 0;
    BlindTest test;
  };

  [[nodiscard]] const Plan& current_plan();
  [[nodiscard]] Request toss(const Claim& claim, std::size_t rival) const;
  /// Begins the planned proof if need be.
  [[nodiscard]] bool counts_for_proof(const Observation& observation);
  void advance_proof(bool is_suspect, const Observation& boot);
  [[nodiscard]] bool can_proof_go_on() const;

  const BisectQuestion& question_;
  Ledger ledger_;
  std::optional<Plan> plan_;
  std::optional<Proof> proof_;
  int proofs_ = 0;
  int setbacks_ = 0;
};

}  // namespace bootsift::engine
