#include "core/search/step_search.hpp"

#include <algorithm>
#include <array>

namespace bootsift::engine {
namespace {

Decision boot_at(std::optional<Commit> commit) { return {.kind = Decision::Kind::boot, .wanted = commit}; }

}  // namespace

SearchRules rules_of(const BisectQuestion& question) {
  // Even where nothing is built, a point already tested wins a near tie: its boots also show the noise.
  constexpr double least_build_cost = 0.5;
  constexpr double boot_and_link = 2;
  return {.is_measured = question.is_measured,
          .gate = {question.confidence, std::log1p(question.margin_percent / 100)},
          .build_cost = std::max(question.build_cost, least_build_cost),
          .boot_again_cost = question.luck == Luck::redrawn ? boot_and_link : 1};
}

StepSearch::StepSearch(Field field, const SearchRules& rules)
    : field_(std::move(field)),
      rules_(rules),
      signal_(rules.is_measured ? measured_signal(field_.kernels, rules.gate)
                                : test_signal(field_.kernels, rules.gate)),
      ends_(judge_ends()) {}

Ends StepSearch::judge_ends() const {
  const Record& good = *field_.kernels[good_place];
  const Record& bad = *field_.kernels[bad_place];
  if ((good.untestable && good.boots() == 0) || (bad.untestable && bad.boots() == 0)) {
    return Ends::undecidable;
  }
  const Ends ends = &good == &bad ? Ends::same : signal_->judge_ends();
  const bool is_closed =
      (ends == Ends::boot_good && good.untestable) || (ends == Ends::boot_bad && bad.untestable);
  return is_closed ? Ends::undecidable : ends;
}

const Site* StepSearch::site_between_levels() const {
  constexpr double least_share_of_gap = 0.2;
  if (ends_ != Ends::differ) {
    return nullptr;
  }
  const double least = least_share_of_gap * signal_->rise(good_place, bad_place);
  const auto site = std::ranges::find_if(field_.sites, [&](const Site& one) {
    return signal_->tally(one.kernel).count >= boots_to_trust_a_level &&
           signal_->is_worse(good_place, one.kernel, least, clear_errors) &&
           signal_->is_worse(one.kernel, bad_place, least, clear_errors);
  });
  return site == field_.sites.end() ? nullptr : &*site;
}

const std::optional<Posterior>& StepSearch::posterior() const {
  if (!posterior_ && ends_ == Ends::differ) {
    posterior_ = weigh(field_, *signal_);
  }
  return posterior_;
}

Decision StepSearch::decide() const {
  // A chance start at the ends could otherwise mislead the search for good.
  constexpr int boots_per_boot_of_an_end = 20;
  constexpr double sure = 0.99;
  if (ends_ == Ends::boot_good || ends_ == Ends::boot_bad) {
    return boot_at(field_.sites[ends_ == Ends::boot_good ? good_place : bad_place].commit);
  }
  if (!posterior()) {
    return {ends_ == Ends::same ? Decision::Kind::same : Decision::Kind::stuck};
  }
  for (const Site& end : {field_.sites[good_place], field_.sites[bad_place]}) {
    if (record_of(end).last_boot <= rules_.ends_due_since && !record_of(end).untestable) {
      return boot_at(end.commit);
    }
  }
  if (posterior_->chance_of_no_step > 0.5) {
    return settle_whether_there_is_a_step();
  }
  if (const double chance = posterior_->chance_of(posterior_->likeliest); chance >= rules_.enough) {
    if (auto decision = close_in(chance >= sure)) {
      return std::move(*decision);
    }
  }
  if (const Site* site = anchor()) {
    return boot_at(site->commit);
  }
  int boots = 0;
  for (const Record* kernel : field_.kernels) {
    boots += kernel->boots();
  }
  if (const Record& end = record_of(rarer_end());
      end.boots() < boots / boots_per_boot_of_an_end && !end.untestable) {
    return boot_at(rarer_end().commit);
  }
  if (auto decision = explore()) {
    return std::move(*decision);
  }
  return close_in(true).value();
}

const Site& StepSearch::rarer_end() const {
  const bool is_good = field_.kernels[good_place]->boots() <= field_.kernels[bad_place]->boots();
  return field_.sites[is_good ? good_place : bad_place];
}

Decision StepSearch::settle_whether_there_is_a_step() const {
  constexpr double chance_to_give_up = 0.98;
  constexpr int most_boots = 100;
  const Record& end = record_of(rarer_end());
  if (posterior_->chance_of_no_step > chance_to_give_up || end.boots() >= most_boots || end.untestable) {
    return {Decision::Kind::stuck};
  }
  return boot_at(rarer_end().commit);
}

bool StepSearch::is_untried(Commit commit) const {
  return !std::ranges::binary_search(field_.untestable, commit) && field_.site_at(commit) == nullptr;
}

double StepSearch::chance_of_bad(const Site& site) const {
  double chance = 0;
  for (std::size_t cell = 0; cell < field_.partition->cells(); ++cell) {
    chance += field_.holds(site, cell) ? posterior_->chances[cell] : 0;
  }
  return std::min(chance, 1.0);
}

/// Proposes the likeliest cell if nothing can divide it. Otherwise divides it if that is sure to be the one,
/// and gives nothing if it is not.
std::optional<Decision> StepSearch::close_in(bool is_sure) const {
  const std::size_t cell = posterior_->likeliest;
  const auto untestable = static_cast<std::size_t>(std::ranges::count_if(
      field_.untestable, [&](Commit commit) { return field_.partition->cell_of(commit) == cell; }));
  std::vector<Commit> members = field_.partition->members(cell);
  std::erase_if(members, [&](Commit commit) { return (*field_.prior)[commit] == 0; });
  const auto untried = std::ranges::find_if(members, [&](Commit commit) { return is_untried(commit); });
  if (untried != members.end() && untestable < rules_.patience) {
    if (members.size() == 1) {
      return boot_at(*untried);
    }
    if (!is_sure) {
      return std::nullopt;
    }
    std::vector<double> chances(field_.partition->cells());
    chances[cell] = 1;
    const auto best = split(chances, boots_worth_a_build());
    return boot_at(best ? best->commit : *untried);
  }
  Site after = field_.sites[bad_place];
  for (const Site& site : field_.sites) {
    if (field_.holds(site, cell) && site.commit < after.commit) {
      after = site;
    }
  }
  return Decision{.kind = Decision::Kind::propose, .members = std::move(members), .after = after};
}

/// A run of new commits on one side is what a move of the machine looks like. The nearest commit on the other
/// side tells which it is.
const Site* StepSearch::anchor() const {
  constexpr int longest_run = 4;
  struct Side {
    std::vector<Moment> first_boots;
    Moment last_boot = 0;
    const Site* nearest = nullptr;
  };
  if (!rules_.is_measured) {
    return nullptr;
  }
  Side good;
  Side bad;
  for (const Site& site : field_.sites) {
    const bool is_bad = chance_of_bad(site) > 0.5;
    Side& side = is_bad ? bad : good;
    side.first_boots.push_back(record_of(site).first_boot);
    side.last_boot = std::max(side.last_boot, record_of(site).last_boot);
    if (!record_of(site).untestable &&
        (side.nearest == nullptr || (site.commit < side.nearest->commit) == is_bad)) {
      side.nearest = &site;
    }
  }
  const Side& quiet = good.last_boot < bad.last_boot ? good : bad;
  const Side& busy = good.last_boot < bad.last_boot ? bad : good;
  const auto run =
      std::ranges::count_if(busy.first_boots, [&](Moment first) { return first > quiet.last_boot; });
  return run >= longest_run ? quiet.nearest : nullptr;
}

/// Boots whatever tells most for its cost: a kernel already built, or a new one.
std::optional<Decision> StepSearch::explore() const {
  constexpr double least_useful_information = 1e-9;
  double best = least_useful_information;
  std::optional<Decision> decision;
  for (const Site& site : field_.sites) {
    const double worth =
        signal_->information(chance_of_bad(site), posterior_->mean_guess, 1) / rules_.boot_again_cost;
    if (worth > best && !record_of(site).untestable) {
      best = worth;
      decision = boot_at(site.commit);
    }
  }
  const int boots = boots_worth_a_build();
  if (best < worth_of_building(0.5, boots)) {
    if (const auto fresh = split(posterior_->chances, boots); fresh && fresh->worth > best) {
      decision = boot_at(fresh->commit);
    }
  }
  return decision;
}

std::optional<Split> StepSearch::split(const std::vector<double>& chances, int boots) const {
  SplitQuestion question{.partition = *field_.partition,
                         .prior = *field_.prior,
                         .untestable = field_.untestable,
                         .worth = [&](double chance) { return worth_of_building(chance, boots); }};
  for (std::size_t cell = 0; cell < chances.size(); ++cell) {
    question.chance_each.push_back(chances[cell] > 0 ? chances[cell] / posterior_->weights[cell] : 0);
    question.is_open.push_back(field_.is_in_stretch(cell));
  }
  for (const Site& site : field_.sites) {
    if (site.commit) {
      question.tested.push_back(*site.commit);
    }
  }
  return best_split(question);
}

double StepSearch::worth_of_building(double chance, int boots) const {
  // For a test, information() counts only whether any boot failed, which undervalues a new kernel.
  const double favour = rules_.is_measured ? 1 : 1.5;
  return favour * signal_->information(chance, posterior_->mean_guess, boots) / (rules_.build_cost + boots);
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

std::vector<Suspect> StepSearch::suspects() const {
  constexpr std::size_t few = 5;
  if (!posterior() || posterior_->chance_of_no_step > 0.5) {
    return {};
  }
  std::vector<Suspect> all;
  for (Commit commit = 0; commit < field_.prior->size(); ++commit) {
    const std::size_t cell = field_.partition->cell_of(commit);
    if (const double weighted = posterior_->chance_of(cell) * (*field_.prior)[commit]; weighted > 0) {
      all.push_back({commit, weighted / posterior_->weights[cell]});
    }
  }
  const auto last = all.begin() + static_cast<std::ptrdiff_t>(std::min(all.size(), few));
  std::ranges::partial_sort(all, last, {},
                            [](const Suspect& one) { return std::pair(-one.probability, one.index); });
  all.erase(last, all.end());
  return all;
}

BisectAnswer StepSearch::outline() const {
  const Record& good = *field_.kernels[good_place];
  const Record& bad = *field_.kernels[bad_place];
  const bool has_step = posterior() && posterior_->chance_of_no_step <= 0.5;
  const bool ended_at_the_ends = !has_step && decide().kind != Decision::Kind::boot;
  BisectAnswer answer{.gap = change_between(good, bad),
                      .end_untestable = ends_ == Ends::undecidable && (good.untestable || bad.untestable),
                      .good_end_fails = ended_at_the_ends && good.failures > 0 &&
                                        (!rules_.is_measured || good.mostly_fails())};
  if (ends_ == Ends::same) {
    answer.outcome = BisectAnswer::Outcome::no_regression;
  }
  if (has_step && !rules_.is_measured) {
    const Tally failing = sides_of(field_, *signal_, posterior_->likeliest).bad;
    if (failing.sum < failing.count) {
      answer.failure_rate = failing.mean();
    }
  }
  return answer;
}

}  // namespace bootsift::engine
