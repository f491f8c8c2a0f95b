#include "core/search/prover.hpp"

#include <algorithm>

namespace bootsift::engine {

void Prover::observe(const Observation& observation) {
  const bool counts = counts_for_proof(observation);
  const bool is_suspect = coin_picks_suspect(question_.seed, ledger_.boots());
  Observation unexplained = observation;
  unexplained.value -= known_part(observation.point);
  ledger_.add(unexplained);
  plan_.reset();
  on_change();
  if (counts) {
    advance_proof(is_suspect, unexplained);
  } else if (proof_ && !can_proof_go_on()) {
    proof_.reset();
  }
  if (!proof_) {
    settle();
  }
}

std::optional<Request> Prover::next() {
  if (ledger_.boots() >= question_.most_boots) {
    return std::nullopt;
  }
  if (proof_) {
    return toss(proof_->claim, proof_->rival);
  }
  if (const auto* claim = std::get_if<Claim>(&current_plan())) {
    return toss(*claim, 0);
  }
  const auto* point = std::get_if<Point>(&current_plan());
  return point == nullptr ? std::nullopt : std::optional(Request{ledger_.to_ask_for(*point)});
}

const Prover::Plan& Prover::current_plan() {
  constexpr int most_setbacks = 5;
  if (!plan_) {
    plan_ = setbacks_ < most_setbacks ? plan() : Plan{};
  }
  return *plan_;
}

Request Prover::toss(const Claim& claim, std::size_t rival) const {
  const std::pair sides(ledger_.to_ask_for(claim.rivals[rival]), ledger_.to_ask_for(claim.suspect));
  return {coin_picks_suspect(question_.seed, ledger_.boots()) ? sides.second : sides.first, sides};
}

bool Prover::counts_for_proof(const Observation& observation) {
  if (!observation.is_blind || !is_boot(observation)) {
    return false;
  }
  const Claim* claim = proof_ ? &proof_->claim : std::get_if<Claim>(&current_plan());
  if (claim == nullptr ||
      toss(*claim, proof_ ? proof_->rival : 0).point != ledger_.to_ask_for(observation.point)) {
    return false;
  }
  if (!proof_) {
    // A false claim must beat the rival that it does not differ from, so the rivals need not share the risk.
    const double odds = odds_needed(++proofs_, question_.confidence);
    proof_ = Proof{*claim, odds, 0, BlindTest(odds, claim->guess)};
  }
  return true;
}

void Prover::advance_proof(bool is_suspect, const Observation& boot) {
  Proof& proof = proof_.value();
  const BlindTest::State state = proof.test.add(is_suspect, boot);
  if (state == BlindTest::State::going_on && review(proof.claim, proof.test)) {
    return;
  }
  if (state != BlindTest::State::passed) {
    count_setback();
    on_refuted(proof.claim, proof.claim.rivals[proof.rival]);
  } else if (++proof.rival < proof.claim.rivals.size()) {
    proof.test = BlindTest(proof.odds_needed, proof.claim.guess);
    return;
  } else {
    on_proved(proof.claim);
  }
  proof_.reset();
}

bool Prover::can_proof_go_on() const {
  const Claim& claim = proof_.value().claim;
  return !ledger_.is_untestable(claim.suspect) && std::ranges::none_of(claim.rivals, [&](const Point& rival) {
    return ledger_.is_untestable(rival) || ledger_.find(rival) == ledger_.find(claim.suspect);
  });
}

}  // namespace bootsift::engine
