#pragma once

#include <limits>

#include "core/search/posterior.hpp"
#include "core/search/split.hpp"

namespace bootsift::engine {

struct SearchRules {
  bool is_measured = true;
  double confidence = 0;
  double margin_percent = 0;
  double build_cost = 0;
  /// With this many untestable commits among the suspects, settle for a range without trying the others.
  std::size_t patience = std::numeric_limits<std::size_t>::max();
};

SearchRules rules_of(const BisectQuestion& question);

/// One look at the evidence for one step: what to boot next, or what has been found.
class StepSearch {
 public:
  enum class State { asking, located, same, stuck };

  StepSearch(Field field, const SearchRules& rules);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool ends_differ() const { return posterior_.has_value(); }
  /// While asking. Nothing stands for the good end.
  [[nodiscard]] std::optional<Commit> wanted() const { return wanted_; }
  /// Once located: the culprit, or all that cannot be told apart.
  [[nodiscard]] const std::vector<Commit>& culprits() const { return culprits_; }
  [[nodiscard]] double confidence() const { return posterior_->chances[posterior_->likeliest]; }
  /// Once located: the tested neighbours. There are several before a merge, the worst first.
  [[nodiscard]] const std::vector<Site>& before() const { return before_; }
  [[nodiscard]] const Site& after() const { return after_; }

  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] const Signal& signal() const { return *signal_; }
  [[nodiscard]] bool is_on_bad_side(Commit commit) const;
  /// The likeliest few, best first. None until the ends are known to differ.
  [[nodiscard]] std::vector<Suspect> suspects() const;
  /// The parts of an answer that concern the ends and the signal. The outcome is never found or range.
  [[nodiscard]] BisectAnswer outline() const;

 private:
  void decide();
  /// False if the site cannot be booted any more.
  bool ask(const Site& site);
  void ask_new(Commit commit);
  [[nodiscard]] bool is_untried(Commit commit) const;
  void close_in();
  void confirm(std::vector<Commit> members);
  void explore();
  [[nodiscard]] std::optional<Split> split(const std::vector<double>& chances, int boots) const;
  [[nodiscard]] double worth_of_building(double chance, int boots) const;
  [[nodiscard]] int boots_worth_a_build() const;

  Field field_;
  SearchRules rules_;
  std::unique_ptr<Signal> signal_;
  std::optional<Posterior> posterior_;
  State state_ = State::stuck;
  std::optional<Commit> wanted_;
  std::vector<Commit> culprits_;
  std::vector<Site> before_;
  Site after_;
};

}  // namespace bootsift::engine
