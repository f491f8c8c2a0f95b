#include "core/search/step_search.hpp"

#include <algorithm>

namespace bootsift::engine {

SearchRules rules_of(const BisectQuestion& question) {
  // Even where nothing is built, a point already tested wins a near tie: its boots also show the noise.
  constexpr double least_build_cost = 0.5;
  return {question.is_measured, question.confidence, question.margin_percent,
          std::max(question.build_cost, least_build_cost)};
}

StepSearch::StepSearch(Field field, const SearchRules& rules)
    : field_(std::move(field)),
      rules_(rules),
      signal_(rules.is_measured ? measured_signal(field_.kernels, rules.confidence, rules.margin_percent)
                                : test_signal(field_.kernels, rules.confidence)) {
  decide();
}

void StepSearch::decide() {
  // Far beyond what any step needs that the ends can show. A slope with no step in it gets here.
  constexpr int most_boots = 5000;
  // A chance start at the ends could otherwise mislead the search for good.
  constexpr int boots_per_boot_of_an_end = 20;
  const Record& good = *field_.kernels[good_place];
  const Record& bad = *field_.kernels[bad_place];
  if (good.is_blank() || bad.is_blank()) {
    return;
  }
  const Ends ends = &good == &bad ? Ends::same : signal_->judge_ends();
  if (ends == Ends::same) {
    state_ = State::same;
    return;
  }
  if (ends == Ends::undecidable) {
    return;
  }
  if (ends != Ends::differ) {
    ask(field_.sites[ends == Ends::boot_good ? good_place : bad_place]);
    return;
  }
  posterior_ = weigh(field_, *signal_);
  int boots = 0;
  for (const Record* kernel : field_.kernels) {
    boots += kernel->boots();
  }
  if (confidence() >= rules_.confidence) {
    close_in();
  } else {
    const bool an_end_is_due = std::min(good.boots(), bad.boots()) < boots / boots_per_boot_of_an_end;
    const Site& rarer_end = field_.sites[good.boots() <= bad.boots() ? good_place : bad_place];
    if (!an_end_is_due || !ask(rarer_end)) {
      explore();
    }
  }
  if (state_ == State::asking && boots >= most_boots) {
    state_ = State::stuck;
  }
}

bool StepSearch::ask(const Site& site) {
  if (field_.kernels[site.kernel]->untestable) {
    return false;
  }
  state_ = State::asking;
  wanted_ = site.commit;
  return true;
}

void StepSearch::ask_new(Commit commit) {
  state_ = State::asking;
  wanted_ = commit;
}

bool StepSearch::is_untried(Commit commit) const {
  return field_.site_at(commit) == nullptr && std::ranges::count(field_.untestable, commit) == 0;
}

/// One cell holds the culprit: divides it while anything can.
void StepSearch::close_in() {
  const std::size_t cell = posterior_->likeliest;
  const auto untestable = static_cast<std::size_t>(std::ranges::count_if(
      field_.untestable, [&](Commit commit) { return field_.partition->cell_of(commit) == cell; }));
  const bool is_patient = untestable < rules_.patience;
  if (is_patient && field_.partition->size_of(cell) > 1) {
    std::vector<double> chances(field_.partition->cells());
    chances[cell] = 1;
    if (const auto best = split(chances, boots_worth_a_build())) {
      ask_new(best->commit);
      return;
    }
  }
  std::vector<Commit> members = field_.partition->members(cell);
  const auto untried = std::ranges::find_if(members, [&](Commit commit) { return is_untried(commit); });
  if (is_patient && untried != members.end()) {
    ask_new(*untried);
  } else {
    confirm(std::move(members));
  }
}

/// Nothing is named on the word of distant commits or of single boots: its neighbours must show the step.
void StepSearch::confirm(std::vector<Commit> members) {
  const std::size_t cell = posterior_->likeliest;
  after_ = field_.sites[bad_place];
  for (const Site& site : field_.sites) {
    if (field_.holds(site, cell) && site.commit < after_.commit) {
      after_ = site;
    }
  }
  for (const Commit member : members) {
    for (const Commit parent : field_.partition->parents()[member]) {
      if (field_.partition->cell_of(parent) == cell) {
        continue;
      }
      if (is_untried(parent)) {
        ask_new(parent);
        return;
      }
      if (const Site* site = field_.site_at(parent)) {
        before_.push_back(*site);
      }
    }
  }
  if (before_.empty()) {
    Site& nearest = before_.emplace_back();
    for (const Site& site : field_.sites) {
      if (!field_.holds(site, cell) && field_.leads_to(site, after_) && site.commit > nearest.commit) {
        nearest = site;
      }
    }
  }
  for (const Site& site : before_) {
    if (site.kernel == after_.kernel) {
      return;
    }
    const auto kernel = signal_->doubt(site.kernel, after_.kernel);
    if (kernel && ask(*std::ranges::find(field_.sites, *kernel, &Site::kernel))) {
      return;
    }
  }
  const auto level = [&](const Site& site) { return signal_->tally(site.kernel).mean(); };
  std::iter_swap(before_.begin(), std::ranges::max_element(before_, {}, level));
  culprits_ = std::move(members);
  state_ = State::located;
}

/// Boots whatever tells most for its cost: a kernel already built, or a new one.
void StepSearch::explore() {
  constexpr double least_useful_information = 1e-9;
  double best = least_useful_information;
  for (const Site& site : field_.sites) {
    double chance = 0;
    for (std::size_t cell = 0; cell < field_.partition->cells(); ++cell) {
      chance += field_.holds(site, cell) ? posterior_->chances[cell] : 0;
    }
    const double worth = signal_->information(std::min(chance, 1.0), posterior_->strength, 1);
    if (worth > best && ask(site)) {
      best = worth;
    }
  }
  const int boots = boots_worth_a_build();
  if (best < worth_of_building(0.5, boots)) {
    if (const auto fresh = split(posterior_->chances, boots); fresh && fresh->worth > best) {
      ask_new(fresh->commit);
    }
  }
}

std::optional<Split> StepSearch::split(const std::vector<double>& chances, int boots) const {
  SplitQuestion question{.partition = *field_.partition,
                         .first_weight = field_.first_weight,
                         .untestable = field_.untestable,
                         .worth = [&](double chance) { return worth_of_building(chance, boots); }};
  for (std::size_t cell = 0; cell < chances.size(); ++cell) {
    question.chance_each.push_back(chances[cell] / field_.weight_of(cell));
    question.is_open.push_back(field_.holds(field_.sites[bad_place], cell));
  }
  for (const Site& site : field_.sites) {
    if (site.commit) {
      question.tested.push_back(*site.commit);
    }
  }
  return best_split(question);
}

double StepSearch::worth_of_building(double chance, int boots) const {
  return signal_->information(chance, posterior_->strength, boots) / (rules_.build_cost + boots);
}

/// The number of boots over which a new build pays best.
int StepSearch::boots_worth_a_build() const {
  constexpr int most = 40;
  int boots = 1;
  while (boots < most && worth_of_building(0.5, boots + 1) > worth_of_building(0.5, boots)) {
    ++boots;
  }
  return boots;
}

bool StepSearch::is_on_bad_side(Commit commit) const {
  if (!posterior_) {
    return commit == field_.sites[bad_place].commit;
  }
  const Parents& parents = field_.partition->parents();
  std::vector<bool> is_bad(commit + 1);
  for (Commit at = 0; at <= commit; ++at) {
    is_bad[at] = field_.partition->cell_of(at) == posterior_->likeliest ||
                 std::ranges::any_of(parents[at], [&](Commit parent) -> bool { return is_bad[parent]; });
  }
  return is_bad[commit];
}

std::vector<Suspect> StepSearch::suspects() const {
  constexpr std::size_t few = 5;
  if (!posterior_) {
    return {};
  }
  std::vector<Suspect> all;
  for (Commit commit = 0; commit < field_.partition->parents().size(); ++commit) {
    const std::size_t cell = field_.partition->cell_of(commit);
    const double share = (commit == 0 ? field_.first_weight : 1) / field_.weight_of(cell);
    if (posterior_->chances[cell] > 0) {
      all.push_back({commit, posterior_->chances[cell] * share});
    }
  }
  std::ranges::sort(all, {}, [](const Suspect& one) { return std::pair(-one.probability, one.index); });
  all.resize(std::min(all.size(), few));
  return all;
}

BisectAnswer StepSearch::outline() const {
  const Record& good = *field_.kernels[good_place];
  const Record& bad = *field_.kernels[bad_place];
  const bool ended_at_the_ends = !posterior_ && state_ != State::asking;
  BisectAnswer answer{
      .gap = signal_->change(good_place, bad_place),
      .end_untestable = !posterior_ && state_ == State::stuck && (good.untestable || bad.untestable),
      .good_end_fails = ended_at_the_ends && good.failures > 0 &&
                        (!rules_.is_measured || 2 * good.failures > good.boots())};
  if (state_ == State::same) {
    answer.outcome = BisectAnswer::Outcome::no_regression;
  }
  if (posterior_ && !rules_.is_measured) {
    const Tally failing = sides_of(field_, *signal_, posterior_->likeliest).bad;
    if (failing.sum < failing.count) {
      answer.failure_rate = failing.mean();
    }
  }
  return answer;
}

}  // namespace bootsift::engine
