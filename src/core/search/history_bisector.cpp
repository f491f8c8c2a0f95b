#include "core/search/bisectors.hpp"
#include "core/search/step_search.hpp"

namespace bootsift::engine {
namespace {

Point point_at(const std::optional<Commit>& commit) { return commit ? Point{*commit} : Point{}; }

/// Draws two sites of different levels together, as far as the sites between them plainly share a level with
/// one and not with the other.
std::pair<Point, Point> narrow_stretch(const StepSearch& search, const Site& first, const Site& last) {
  constexpr double alike = 2;
  constexpr double apart = 4;
  const Field& field = search.field();
  const Signal& signal = search.signal();
  Site from = first;
  Site to = last;
  for (const Site& site : field.sites) {
    if (signal.tally(site.kernel).count == 0 || !field.leads_to(from, site) || !field.leads_to(site, to)) {
      continue;
    }
    const double above_first = signal.excess(first.kernel, site.kernel);
    const double below_last = signal.excess(site.kernel, last.kernel);
    if (above_first < alike && below_last > apart) {
      from = site;
    } else if (below_last < alike && above_first > apart) {
      to = site;
    }
  }
  return {point_at(from.commit), point_at(to.commit)};
}

class HistoryBisector final : public Bisector {
 public:
  explicit HistoryBisector(const BisectQuestion& question)
      : rules_(rules_of(question)),
        bad_end_(static_cast<Commit>(question.parents.size() - 1)),
        ledger_({bad_end_}),
        partition_(question.parents) {}

  void observe(const Observation& observation) override {
    searches_.clear();
    ledger_.add(observation);
  }

  std::optional<Point> next() override {
    const StepSearch& search = current();
    if (search.state() != StepSearch::State::asking) {
      return std::nullopt;
    }
    return ledger_.to_ask_for(point_at(search.wanted()));
  }

  BisectAnswer answer() override {
    const StepSearch& search = current();
    const StepSearch& whole = searches_.front();
    BisectAnswer answer = whole.outline();
    if (search.state() != StepSearch::State::located) {
      if (answer.outcome == BisectAnswer::Outcome::inconclusive) {
        answer.suspects = search.suspects();
      }
      return answer;
    }
    answer.culprits = search.culprits();
    answer.outcome =
        answer.culprits.size() == 1 ? BisectAnswer::Outcome::found : BisectAnswer::Outcome::range;
    answer.confidence = search.confidence();
    answer.step = search.signal().change(search.before().front().kernel, search.after().kernel);

    const auto in_whole = [&](const Site& site) {
      return site.commit ? *whole.field().site_at(*site.commit) : site;
    };
    const std::vector<Site>& sites = whole.field().sites;
    for (const auto& [first, last] : {std::pair(sites[good_place], in_whole(search.before().front())),
                                      std::pair(in_whole(search.after()), sites[bad_place])}) {
      if (whole.signal().is_worse(first.kernel, last.kernel)) {
        answer.rest.push_back(narrow_stretch(whole, first, last));
      }
    }
    return answer;
  }

  bool is_on_bad_side(const Point& point) override {
    return !point.empty() && (point.front() == bad_end_ || current().is_on_bad_side(point.front()));
  }

 private:
  const StepSearch& current() {
    if (!searches_.empty()) {
      return searches_.back();
    }
    std::vector<Tried> tried;
    for (const Ledger::Entry& entry : ledger_.entries()) {
      if (!entry.point.empty()) {
        tried.push_back({entry.point.front(), &ledger_.record(entry)});
      }
    }
    const Record& good_end = ledger_.record(ledger_.entries().front());
    SearchRules rules = rules_;
    for (std::optional<Commit> top = bad_end_; top; top = nearer_bad_end(searches_.back())) {
      searches_.emplace_back(make_field(partition_, good_end, tried, *top), rules);
      rules.margin_percent = 0;
    }
    return searches_.back();
  }

  /// A level between those of the ends shows several steps. Below it there are fewer.
  static std::optional<Commit> nearer_bad_end(const StepSearch& search) {
    constexpr double least_share_of_gap = 0.3;
    const Signal& signal = search.signal();
    if (!search.ends_differ()) {
      return std::nullopt;
    }
    const double good = signal.tally(good_place).mean();
    const double least = good + least_share_of_gap * (signal.tally(bad_place).mean() - good);
    for (const Site& site : search.field().sites) {
      const Tally& tally = signal.tally(site.kernel);
      if (tally.count >= 3 && tally.mean() >= least && !search.field().kernels[site.kernel]->untestable &&
          signal.is_worse(site.kernel, bad_place) && signal.is_worse(good_place, site.kernel)) {
        return site.commit;
      }
    }
    return worse_parent(search);
  }

  /// A merge of two branches with a step each is worse than either, through no fault of its own. So if what
  /// was found has a parent that is already worse than the good end, the search goes on below that parent.
  static std::optional<Commit> worse_parent(const StepSearch& search) {
    if (search.state() != StepSearch::State::located || search.before().size() < 2) {
      return std::nullopt;
    }
    const Site& worst = search.before().front();
    return search.signal().is_worse(good_place, worst.kernel) ? worst.commit : std::nullopt;
  }

  SearchRules rules_;
  Commit bad_end_;
  Ledger ledger_;
  Partition partition_;
  /// Of the whole history, then of ever smaller parts. Empty when out of date.
  std::vector<StepSearch> searches_;
};

}  // namespace

std::unique_ptr<Bisector> history_bisector(const BisectQuestion& question) {
  return std::make_unique<HistoryBisector>(question);
}

}  // namespace bootsift::engine
