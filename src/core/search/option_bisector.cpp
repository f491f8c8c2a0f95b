#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "core/search/bisectors.hpp"
#include "core/search/build_luck.hpp"
#include "core/search/prover.hpp"
#include "core/search/step_search.hpp"

namespace bootsift::engine {
namespace {

/// One round of the prefix search, as a straight history: commit n is the kept options and the first n open
/// ones. So commit 0 is the kept options alone, and finding it the culprit is the check of the final set.
struct OptionLine {
  Point kept;
  std::vector<std::uint32_t> open;

  [[nodiscard]] Point point_at(Commit commit) const {
    Point point = kept;
    point.insert(point.end(), open.begin(), open.begin() + commit);
    std::ranges::sort(point);
    return point;
  }

  /// Whichever round asked for them.
  [[nodiscard]] std::vector<Tried> tried_in(const Ledger& ledger, std::uint32_t options) const {
    std::vector<std::size_t> first_commit_with(options, open.size() + 1);
    for (const std::uint32_t option : kept) {
      first_commit_with[option] = 0;
    }
    for (std::size_t place = 0; place < open.size(); ++place) {
      first_commit_with[open[place]] = place + 1;
    }
    std::vector<Tried> tried;
    for (const Ledger::Entry& entry : ledger.entries()) {
      if (entry.point.size() < kept.size() || entry.point.size() > kept.size() + open.size()) {
        continue;
      }
      const auto commit = static_cast<Commit>(entry.point.size() - kept.size());
      if (std::ranges::all_of(entry.point,
                              [&](auto option) { return first_commit_with[option] <= commit; })) {
        tried.push_back({commit, &ledger.record(entry)});
      }
    }
    return tried;
  }
};

Point all_options(std::uint32_t count) {
  Point all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Sets that cannot be tested come of one option without another, so another order may avoid them.
void reorder(std::span<std::uint32_t> options, int attempt) {
  if (attempt % 2 == 0) {
    std::ranges::reverse(options);
  } else {
    std::ranges::rotate(options, options.begin() + std::ssize(options) / 2);
  }
}

Point without(Point set, const Point& group) {
  std::erase_if(set, [&](auto option) { return std::ranges::count(group, option) > 0; });
  return set;
}

Parents chain_of(std::size_t commits) {
  Parents chain(commits);
  for (Commit commit = 1; commit < commits; ++commit) {
    chain[commit] = {commit - 1};
  }
  return chain;
}

/// The history that a line stands for. It does not move, since the partition points into it.
struct Round {
  explicit Round(const OptionLine& line)
      : chain(chain_of(line.open.size() + 1)), partition(chain), prior(chain.size(), 1) {
    // Even odds that the kept options are enough. With none kept, commit 0 is the good end's twin.
    prior[0] = line.kept.empty() ? 0 : std::max(static_cast<double>(line.open.size()), 1.0);
  }
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  Parents chain;
  Partition partition;
  std::vector<double> prior;
};

class OptionBisector final : public Prover {
 public:
  explicit OptionBisector(const BisectQuestion& question)
      : Prover(question, all_options(question.options)), rules_(rules_of(question)) {
    // No blind test follows a round, and a wrong one spoils all that come after it.
    rules_.enough = 0.98;
    begin();
  }

  BisectAnswer answer() override {
    BisectAnswer answer = outline_ ? *outline_ : search().outline();
    answer.machine_moves = machine_moves_;
    answer.acquitted = acquitted_;
    if (!proved_) {
      answer.suspects = suspects();
      return answer;
    }
    const Record& alone = *ledger().find(proved_->suspect);
    answer.outcome = !proved_->is_exact ? BisectAnswer::Outcome::range
                     : may_be_luck_     ? BisectAnswer::Outcome::likely
                                        : BisectAnswer::Outcome::found;
    if (answer.outcome != BisectAnswer::Outcome::likely) {
      answer.confidence = question().confidence;
    }
    answer.culprits = proved_->members;
    answer.acquitted = without(acquitted_, answer.culprits);
    answer.step = change_between(good_end(), alone);
    if (leaves_a_rest(alone)) {
      answer.rest.emplace_back(answer.culprits, all_options(question().options));
    }
    return answer;
  }

  bool is_on_bad_side(const Point& point) override {
    return proved_ ? std::ranges::includes(point, proved_->members) : point.size() == question().options;
  }

 private:
  void begin() {
    line_ = {.open = all_options(question().options)};
    groups_.clear();
    steps_.clear();
    attempt_ = 0;
    is_complete_ = false;
    outline_.reset();
    rules_.gate = rules_of(question()).gate;
    start_round();
  }

  void start_round() {
    constexpr std::size_t patience = 4;
    search_.reset();
    round_.emplace(line_);
    rules_.patience = attempt_ < other_orders ? patience : SearchRules{}.patience;
  }

  /// The kernels stay built, so a second search costs mostly boots.
  void begin_again() {
    ledger().forget_boots();
    begin();
  }

  const StepSearch& search() {
    if (!search_) {
      Round& round = round_.value();
      const Stretch whole{.high = static_cast<Commit>(line_.open.size())};
      search_.emplace(make_field(round.partition, round.prior, good_end(),
                                 line_.tried_in(ledger(), question().options), whole),
                      rules_);
    }
    return *search_;
  }

  void on_change() override {
    search_.reset();
    decision_.reset();
  }

  void settle() override {
    while (!is_complete_ && settle_round()) {
    }
  }

  /// Whether another round has begun.
  bool settle_round() {
    if (search().signal().has_machine_moved()) {
      ++machine_moves_;
      ledger().forget_boots();
      search_.reset();
    }
    decision_ = search().decide();
    if (decision_->kind == Decision::Kind::propose) {
      take(*std::exchange(decision_, std::nullopt));
      return true;
    }
    if (decision_->kind != Decision::Kind::boot && outline_) {
      // What the last round left is not bad after all.
      count_setback();
      begin_again();
      decision_.reset();
    }
    return false;
  }

  void take(const Decision& decision) {
    const Commit first = decision.members.front();
    const Commit last = decision.members.back();
    guess_ = search().posterior().value().guess;
    if (question().is_measured && question().luck == Luck::fixed && last > 0) {
      steps_.push_back({line_, last});
    }
    if (!outline_) {
      outline_ = search().outline();
      rules_.gate.is_part = true;
      rules_.gate.margin = std::min(rules_.gate.margin, (guess_.bad - guess_.good) / 2);
    }
    const std::size_t cleared = first == 0 ? 0 : first - 1;
    line_.open.resize(last);
    const auto found = std::span(line_.open).subspan(cleared);
    if (found.size() > 1 && attempt_ < other_orders) {
      reorder(found, attempt_++);
    } else {
      attempt_ = 0;
      if (!found.empty()) {
        groups_.emplace_back(found.begin(), found.end());
      }
      line_.kept.insert(line_.kept.end(), found.begin(), found.end());
      line_.open.resize(cleared);
      is_complete_ = line_.open.empty();
    }
    start_round();
  }

  Plan plan() override {
    if (is_complete_) {
      return proved_ ? Plan{} : plan_proof();
    }
    const Decision decision = decision_ ? *decision_ : search().decide();
    if (decision.kind != Decision::Kind::boot) {
      return {};
    }
    return decision.wanted ? line_.point_at(*decision.wanted) : Point{};
  }

  /// The set against itself less each member. Where that cannot be built, the good end stands in.
  Plan plan_proof() {
    Claim claim{.suspect = line_.point_at(0), .guess = guess_, .members = line_.point_at(0)};
    const Record* whole_set = ledger().find(claim.suspect);
    for (const Point& group : groups_) {
      Point rival = without(claim.suspect, group);
      const Record* record = ledger().find(rival);
      if (record == nullptr) {
        return rival;
      }
      if (record->untestable || record == whole_set) {
        rival.clear();
      }
      claim.is_exact = claim.is_exact && group.size() == 1 && rival.size() + 1 == claim.suspect.size();
      claim.rivals.push_back(ledger().to_ask_for(rival));
    }
    std::ranges::sort(claim.rivals);
    claim.rivals.erase(std::ranges::unique(claim.rivals).begin(), claim.rivals.end());
    const bool is_closed = whole_set->untestable || whole_set == &good_end() ||
                           (claim.rivals.front().empty() && good_end().untestable);
    return is_closed ? Plan{} : Plan{std::move(claim)};
  }

  void on_proved(const Claim& claim) override {
    proved_ = claim;
    may_be_luck_ =
        std::ranges::any_of(steps_, [&](const auto& step) { return may_be_luck(step.first, step.second); });
  }

  /// Weighs a round again, with all the boots since.
  bool may_be_luck(const OptionLine& line, Commit culprit) {
    Round round(line);
    const Stretch whole{.high = static_cast<Commit>(line.open.size())};
    const Field field = make_field(round.partition, round.prior, good_end(),
                                   line.tried_in(ledger(), question().options), whole);
    const auto signal = measured_signal(field.kernels, rules_.gate);
    return signal->tally(good_place).count == 0 || signal->tally(bad_place).count == 0 ||
           chance_despite_luck(field, *signal, round.partition.cell_of(culprit)) < question().confidence;
  }

  void on_refuted(const Claim& claim, const Point& rival) override {
    for (const Point& group : groups_) {
      if (group.size() == 1 && ledger().to_ask_for(without(claim.suspect, group)) == rival &&
          std::ranges::count(acquitted_, group.front()) == 0) {
        acquitted_.push_back(group.front());
      }
    }
    begin_again();
  }

  std::vector<Suspect> suspects() {
    std::vector<Suspect> all;
    for (const Point& group : groups_) {
      for (const std::uint32_t option : group) {
        all.push_back({option, rules_.enough / static_cast<double>(group.size())});
      }
    }
    for (const auto& [commit, probability] : is_complete_ ? std::vector<Suspect>() : search().suspects()) {
      if (commit > 0) {
        all.push_back({line_.open[commit - 1], probability});
      }
    }
    return all;
  }

  bool leaves_a_rest(const Record& alone) {
    constexpr std::size_t alone_place = 2;
    const Gate gate = rules_of(question()).gate;
    const Record& bad_end = ledger().record(ledger().entries()[bad_place]);
    return question().is_measured && measured_signal({&good_end(), &bad_end, &alone}, gate)
                                         ->is_worse(alone_place, bad_place, gate.margin, clear_errors);
  }

  const Record& good_end() { return *ledger().find({}); }

  static constexpr int other_orders = 4;

  SearchRules rules_;
  OptionLine line_;
  /// The kept options by round. Several in one could not be told apart.
  std::vector<Point> groups_;
  /// Where builds have luck: each round's line, and the place of its step.
  std::vector<std::pair<OptionLine, Commit>> steps_;
  int attempt_ = 0;
  /// The kept options are enough, and wait for their proof.
  bool is_complete_ = false;
  std::optional<Round> round_;
  /// Both are nothing when out of date.
  std::optional<StepSearch> search_;
  std::optional<Decision> decision_;
  /// What the first round showed, once it is over.
  std::optional<BisectAnswer> outline_;
  Guess guess_;
  std::optional<Claim> proved_;
  bool may_be_luck_ = false;
  Point acquitted_;
  int machine_moves_ = 0;
};

}  // namespace

std::unique_ptr<Bisector> option_bisector(const BisectQuestion& question) {
  return std::make_unique<OptionBisector>(question);
}

}  // namespace bootsift::engine
