#pragma once

#include <limits>

#include "core/search/posterior.hpp"
#include "core/search/split.hpp"

namespace bootsift::engine {

struct SearchRules {
  bool is_measured = true;
  Gate gate;
  /// In boots: what a new kernel costs on top of its first boot, and what another boot of it costs.
  double build_cost = 0;
  double boot_again_cost = 1;
  /// The chance at which a cell is proposed.
  double enough = 0.8;
  /// With this many untestable commits among the suspects, settle for a range without trying the others.
  std::size_t patience = std::numeric_limits<std::size_t>::max();
  /// An end that has not been booted since this moment is booted first.
  Moment ends_due_since = 0;
};

SearchRules rules_of(const BisectQuestion& question);

struct Decision {
  enum class Kind { boot, propose, same, stuck };
  Kind kind = Kind::stuck;
  /// To boot. Nothing stands for the good end.
  std::optional<Commit> wanted;
  /// Proposed: the culprit, or all that cannot be told apart, and the nearest tested commit that holds them.
  std::vector<Commit> members;
  Site after;
};

/// One look at the evidence for one step. What needs no posterior is cheap, since a replay asks it of every
/// boot.
class StepSearch {
 public:
  StepSearch(Field field, const SearchRules& rules);

  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] const Signal& signal() const { return *signal_; }
  /// Undecidable also if the end to boot is untestable.
  [[nodiscard]] Ends ends() const { return ends_; }
  /// A commit whose level is plainly neither end's, which shows several steps.
  [[nodiscard]] const Site* site_between_levels() const;

  /// Nothing until the ends are known to differ.
  [[nodiscard]] const std::optional<Posterior>& posterior() const;
  [[nodiscard]] Decision decide() const;
  /// The likeliest few, best first.
  [[nodiscard]] std::vector<Suspect> suspects() const;
  /// The parts of an answer that concern the ends and the signal. The outcome is never found or range.
  [[nodiscard]] BisectAnswer outline() const;

 private:
  [[nodiscard]] const Record& record_of(const Site& site) const { return *field_.kernels[site.kernel]; }
  [[nodiscard]] const Site& rarer_end() const;
  [[nodiscard]] Ends judge_ends() const;
  [[nodiscard]] bool is_untried(Commit commit) const;
  [[nodiscard]] double chance_of_bad(const Site& site) const;
  [[nodiscard]] Decision settle_whether_there_is_a_step() const;
  [[nodiscard]] std::optional<Decision> close_in(bool is_sure) const;
  [[nodiscard]] const Site* anchor() const;
  [[nodiscard]] std::optional<Decision> explore() const;
  [[nodiscard]] std::optional<Split> split(const std::vector<double>& chances, int boots) const;
  [[nodiscard]] double worth_of_building(double chance, int boots) const;
  [[nodiscard]] int boots_worth_a_build() const;

  Field field_;
  SearchRules rules_;
  std::unique_ptr<Signal> signal_;
  Ends ends_;
  mutable std::optional<Posterior> posterior_;
};

}  // namespace bootsift::engine
