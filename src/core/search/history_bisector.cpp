#include <algorithm>
#include <utility>

#include "core/search/bisectors.hpp"
#include "core/search/build_luck.hpp"
#include "core/search/findings.hpp"
#include "core/search/prover.hpp"
#include "core/search/step_search.hpp"

namespace bootsift::engine {
namespace {

/// All the parents of a candidate, as points.
std::vector<Point> parent_points(const BisectQuestion& question, Commit commit) {
  std::vector<Point> points;
  for (const Commit parent : question.parents[commit]) {
    points.push_back({parent});
  }
  if (const auto outside = question.outside_parents.find(commit); outside != question.outside_parents.end()) {
    for (std::uint32_t number = 0; number < outside->second; ++number) {
      points.push_back({commit, number});
    }
  }
  if (points.empty() || std::ranges::count(question.merges_with_good_end, commit) > 0) {
    points.emplace_back();
  }
  return points;
}

/// The tested commit that comes nearest to standing in for an untestable parent of the likeliest cell.
Point stand_in(const StepSearch& search, const Point& parent) {
  const Field& field = search.field();
  std::optional<Commit> nearest;
  for (const Site& site : field.sites) {
    if (parent.size() == 1 && field.holds(site, field.partition->cell_of(parent[0])) &&
        !field.holds(site, search.posterior().value().likeliest) && (!nearest || site.commit < nearest)) {
      nearest = site.commit;
    }
  }
  return point_at(nearest ? nearest : field.sites[good_place].commit);
}

/// A merge of two branches with a step each is worse than either parent, through no fault of its own. So a
/// merge that has passed waits while the stretch below its worst parent is searched, and is named if that is
/// flat.
struct HeldMerge {
  Finding finding;
  std::vector<Stretch> left_if_guilty;
  Stretch above_parent;
};

class HistoryBisector final : public Prover {
 public:
  explicit HistoryBisector(const BisectQuestion& question)
      : Prover(question, {static_cast<Commit>(question.parents.size() - 1)}),
        rules_(rules_of(question)),
        last_(static_cast<Commit>(question.parents.size() - 1)),
        partition_(question.parents),
        prior_(prior_of(question)) {
    for (const Mark& mark : question.marks) {
      if (mark.kind == Mark::Kind::skip) {
        ledger().add({mark.point, Observation::Kind::untestable});
      }
    }
    for (const Commit commit : marked(question.marks, Mark::Kind::bad)) {
      marked_end_ = std::min(commit, marked_end_.value_or(last_));
    }
    stretches_.push_back({.high = marked_end_.value_or(last_)});
    ledger().meet({stretches_.back().high});
  }

  BisectAnswer answer() override {
    BisectAnswer answer = outline_ ? *outline_ : search().outline();
    answer.machine_moves = machine_moves_;
    answer.acquitted = acquitted_;
    if (!stretches_.empty()) {
      answer.suspects = search().suspects();
    }
    if (next()) {
      for (const Finding& finding : findings_.steps) {
        if (finding.outcome == BisectAnswer::Outcome::found) {
          answer.suspects.insert(answer.suspects.begin(), {finding.members.front(), question().confidence});
        }
      }
      return answer;
    }
    Findings all = findings_;
    all.unsolved.insert(all.unsolved.end(), stretches_.begin(), stretches_.end());
    all.conclude(answer, question().confidence);
    return answer;
  }

  bool is_on_bad_side(const Point& point) override {
    if (point.size() != 1) {
      return false;
    }
    if (!findings_.steps.empty()) {
      return findings_.steps.front().reach[point[0]];
    }
    if (stretches_.empty() || !search().posterior()) {
      return point[0] == last_ || point[0] == marked_end_;
    }
    return descendants_of(question().parents, partition_.members(search().posterior()->likeliest))[point[0]];
  }

 private:
  /// Of the current stretch, which there must be.
  const StepSearch& search() {
    if (!search_) {
      std::vector<Tried> tried;
      for (const Ledger::Entry& entry : ledger().entries()) {
        if (entry.point.size() == 1) {
          tried.push_back({entry.point.front(), &ledger().record(entry)});
        }
      }
      SearchRules rules = rules_;
      if (held_) {
        // The parent of an innocent merge has risen by at least as much as the merge.
        rules.gate.margin = std::min(rules.gate.margin, held_->finding.size / 2);
      }
      search_.emplace(make_field(partition_, prior_, *ledger().find({}), tried, stretches_.back()), rules);
    }
    return *search_;
  }

  [[nodiscard]] bool is_on_whole_range() const { return !outline_; }

  void on_change() override { search_.reset(); }

  /// A side branch may lack a step that the rest of its stretch has. With the step taken off they are level.
  [[nodiscard]] double known_part(const Point& point) const override {
    double part = 0;
    for (const Finding& finding : findings_.steps) {
      part += point.size() == 1 && finding.reach[point[0]] ? finding.size : 0;
    }
    return part;
  }

  void settle() override {
    if (is_on_whole_range()) {
      choose_bad_end();
    }
    while (!stretches_.empty() && settle_stretch()) {
    }
  }

  /// A commit marked bad serves as the bad end. If the mark came after the search began at the last commit,
  /// it serves only once that has led nowhere, so that a late mark costs no boots and no proof.
  void choose_bad_end() {
    if (!marked_end_) {
      return;
    }
    const auto move_to = [&](Commit end) {
      stretches_.back().high = end;
      search_.reset();
    };
    const auto leads_nowhere = [&] {
      return search().ends() == Ends::same || search().ends() == Ends::undecidable;
    };
    if (ledger().find({last_})->first_boot > 0 || ledger().is_untestable({*marked_end_})) {
      move_to(last_);
      if (leads_nowhere() && !ledger().is_untestable({*marked_end_})) {
        move_to(*marked_end_);
      }
    }
  }

  /// Whether the list of stretches has changed.
  bool settle_stretch() {
    const Stretch stretch = stretches_.back();
    const Signal& signal = search().signal();
    if (signal.has_machine_moved()) {
      ++machine_moves_;
      start_afresh();
      return false;
    }
    if (held_) {
      return settle_held_merge();
    }
    if (const Site* site = search().site_between_levels()) {
      replace_stretch(parts_around(*site, *site));
      return true;
    }
    // The verdict on the whole range stays open to later boots.
    if (is_on_whole_range() || (search().ends() != Ends::same && search().ends() != Ends::undecidable)) {
      return false;
    }
    if (search().ends() == Ends::undecidable) {
      findings_.unsolved.push_back(stretch);
    } else {
      (signal.is_worse(good_place, bad_place, 0, clear_errors) ? findings_.gentle : findings_.nearly_flat)
          .push_back(stretch);
    }
    replace_stretch({});
    return true;
  }

  void start_afresh() {
    ledger().forget_boots();
    search_.reset();
  }

  /// The last of the parts is searched first.
  void replace_stretch(const std::vector<Stretch>& parts) {
    if (is_on_whole_range()) {
      outline_ = search().outline();
      rules_.gate.is_part = true;
    }
    stretches_.pop_back();
    for (const Stretch& part : parts) {
      (has_suspects(part) ? stretches_ : findings_.unsolved).push_back(part);
    }
    start_afresh();
  }

  /// Whether any commit of the stretch passes the test.
  template <typename Test>
  [[nodiscard]] bool any_commit_of(const Stretch& stretch, const Test& test) const {
    const CommitSet inside = ancestors_of(question().parents, {stretch.high});
    const CommitSet below = ancestors_of(question().parents, point_at(stretch.low));
    for (Commit commit = 0; commit <= stretch.high; ++commit) {
      if (inside[commit] && !below[commit] && test(commit)) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool has_suspects(const Stretch& stretch) const {
    return any_commit_of(stretch, [&](Commit commit) { return prior_[commit] > 0; });
  }

  /// What lies below one site and above another. The larger rise comes last, unless side branches of the
  /// upper part lack the lower: they cannot be judged until its steps are known.
  std::vector<Stretch> parts_around(const Site& before, const Site& after) {
    const Stretch lower{stretches_.back().low, before.commit.value()};
    const Stretch upper{after.commit, stretches_.back().high};
    const Signal& signal = search().signal();
    const CommitSet has_lower = descendants_of(question().parents, {lower.high});
    const bool is_lower_first =
        signal.rise(good_place, before.kernel) > signal.rise(after.kernel, bad_place) ||
        any_commit_of(upper, [&](Commit commit) { return !has_lower[commit]; });
    return is_lower_first ? std::vector{upper, lower} : std::vector{lower, upper};
  }

  Plan plan() override {
    if (stretches_.empty()) {
      return {};
    }
    const Decision decision = search().decide();
    if (decision.kind == Decision::Kind::boot) {
      return point_at(decision.wanted);
    }
    if (decision.kind != Decision::Kind::propose) {
      return {};
    }
    const Site* const witness = forgotten_witness();
    return witness != nullptr ? point_at(witness->commit) : prepare(claim_for(decision));
  }

  /// How lucky builds are shows only in the scatter of many. Those whose boots were forgotten when the
  /// machine moved are there already, and cost a boot each.
  const Site* forgotten_witness() {
    if (machine_moves_ == 0 || question().luck != Luck::fixed) {
      return nullptr;
    }
    const Field& field = search().field();
    const auto site = std::ranges::find_if(field.sites, [&](const Site& one) {
      const Record& record = *field.kernels[one.kernel];
      return record.first_boot > 0 && record.boots() == 0 && !record.untestable;
    });
    return site == field.sites.end() ? nullptr : &*site;
  }

  /// The rivals are the parents of the members. An untestable one joins the members, as it cannot be cleared.
  Claim claim_for(const Decision& decision) {
    Claim claim{.suspect = point_at(decision.after.commit),
                .guess = search().posterior().value().guess,
                .members = decision.members,
                .is_exact = decision.members == point_at(decision.after.commit)};
    for (const Commit member : decision.members) {
      for (Point parent : parent_points(question(), member)) {
        if (parent.size() == 1 && std::ranges::binary_search(decision.members, parent[0])) {
          continue;
        }
        if (ledger().is_untestable(parent)) {
          claim.is_exact = false;
          if (parent.size() == 1 && prior_[parent[0]] > 0) {
            claim.members.push_back(parent[0]);
          }
          parent = stand_in(search(), parent);
        }
        if (std::ranges::count(claim.rivals, parent) == 0) {
          claim.rivals.push_back(std::move(parent));
        }
      }
    }
    std::ranges::sort(claim.members);
    claim.members.erase(std::ranges::unique(claim.members).begin(), claim.members.end());
    return claim;
  }

  /// Each rival is booted before the proof, which shows whether it can be, and whether it is a twin.
  Plan prepare(Claim claim) {
    for (const Point& rival : claim.rivals) {
      const Record* record = ledger().find(rival);
      if (record == nullptr || (record->first_boot == 0 && !record->untestable)) {
        return rival;
      }
      if (record->untestable || record == ledger().find(claim.suspect)) {
        return {};
      }
    }
    return ledger().is_untestable(claim.suspect) ? Plan{} : Plan{std::move(claim)};
  }

  /// A test's rates are learnt from all the boots, which also tell sooner than the odds that a claim is lost.
  bool review(const Claim& claim, BlindTest& test) override {
    constexpr double hopeless_chance = 0.05;
    if (question().is_measured || !search().posterior()) {
      return true;
    }
    const std::size_t cell = partition_.cell_of(claim.members.back());
    const Sides sides = sides_of(search().field(), search().signal(), cell);
    test.guess_again(search().signal().fit(sides.good, sides.bad).guess);
    return search().posterior()->chance_of(cell) >= hopeless_chance;
  }

  void on_refuted(const Claim& claim, const Point& rival) override {
    constexpr double doubt = 0.05;
    for (const Commit member : claim.members) {
      prior_[member] *= doubt;
      if (claim.is_exact && std::ranges::count(acquitted_, member) == 0) {
        acquitted_.push_back(member);
      }
    }
    if (rival.size() == 2 && looks_bad(*ledger().find(rival), claim.guess)) {
      close_branch(rival.front());
    }
    rules_.ends_due_since = ledger().boots();
    search_.reset();
  }

  [[nodiscard]] static bool looks_bad(const Record& record, const Guess& guess) {
    const auto above = std::ranges::count_if(
        record.values, [&](double value) { return 2 * value > guess.good + guess.bad; });
    return 2 * (above + record.failures) > record.boots();
  }

  /// A branch that forked from a base that was bad already says nothing until it is merged with the good end.
  void close_branch(Commit first) {
    const Parents& parents = question().parents;
    std::vector<Commit> on_good_end = question().merges_with_good_end;
    for (Commit commit = 0; commit <= last_; ++commit) {
      if (parents[commit].empty() && !question().outside_parents.contains(commit)) {
        on_good_end.push_back(commit);
      }
    }
    const CommitSet has_good_end = descendants_of(parents, on_good_end);
    const CommitSet branch = descendants_of(parents, {first});
    for (Commit commit = first; commit < last_ && has_good_end[last_]; ++commit) {
      if (branch[commit] && !has_good_end[commit]) {
        ledger().add({{commit}, Observation::Kind::untestable});
      }
    }
  }

  /// Of the rivals in the stretch, the one with the highest level. The stretch's low end if there is none.
  Site worst_rival(const Claim& claim) {
    const Signal& signal = search().signal();
    std::optional<Site> worst;
    for (const Point& rival : claim.rivals) {
      const Site* site = rival.size() == 1 ? search().field().site_at(rival[0]) : nullptr;
      if (site != nullptr && (!worst || signal.rise(worst->kernel, site->kernel) > 0)) {
        worst = *site;
      }
    }
    return worst.value_or(search().field().sites[good_place]);
  }

  /// Whether more steps may lie below one site, and above another.
  std::pair<bool, bool> sides_worth_a_look(const Site& before, const Site& after) {
    // A hint is enough: a few fresh boots drop a stretch that is flat, and a second culprit is costly to
    // miss.
    constexpr double errors = 1.5;
    const Signal& signal = search().signal();
    const bool is_more_below = signal.is_worse(good_place, before.kernel, rules_.gate.margin, errors);
    const bool is_more_above = signal.is_worse(after.kernel, bad_place, rules_.gate.margin, errors);
    if (is_more_below || is_more_above) {
      return {is_more_below, is_more_above};
    }
    // The ends were booted long before the step, so a drift can hide on which side the rest of the gap lies.
    const double rest = signal.rise(good_place, bad_place) - signal.rise(before.kernel, after.kernel);
    const double error =
        std::hypot(signal.error(good_place, bad_place), signal.error(before.kernel, after.kernel));
    const bool is_left = rest > std::max(rules_.gate.margin, errors * error);
    return {is_left && before.kernel != good_place, is_left && after.kernel != bad_place};
  }

  void on_proved(const Claim& claim) override {
    const Site before = worst_rival(claim);
    const Site after = *search().field().site_at(claim.suspect.front());
    const Stretch lower{stretches_.back().low, before.commit.value_or(0)};
    Finding finding = finding_of(claim, before, after);
    // A move during the test passes for the luck of the builds that were booted before it. The search then
    // starts afresh, as after any move.
    if (finding.outcome == BisectAnswer::Outcome::likely && search().signal().has_machine_moved()) {
      return;
    }
    const auto [is_more_below, is_more_above] = sides_worth_a_look(before, after);
    std::vector<Stretch> left;
    if (is_more_above) {
      left.push_back({after.commit, stretches_.back().high});
    }
    if (question().is_measured && claim.rivals.size() > 1 && before.kernel != good_place &&
        has_suspects(lower)) {
      held_ = HeldMerge{std::move(finding), left, {before.commit, stretches_.back().high}};
      replace_stretch({lower});
      return;
    }
    if (is_more_below) {
      left = is_more_above ? parts_around(before, after) : std::vector{lower};
    }
    findings_.add(std::move(finding));
    replace_stretch(left);
  }

  /// Whether the list of stretches has changed.
  bool settle_held_merge() {
    const Ends ends = search().ends();
    if (ends == Ends::boot_good || ends == Ends::boot_bad) {
      return false;
    }
    HeldMerge held = std::exchange(held_, std::nullopt).value();
    if (ends == Ends::same) {
      findings_.add(std::move(held.finding));
      replace_stretch(held.left_if_guilty);
    } else {
      stretches_.insert(stretches_.end() - 1, held.above_parent);
      search_.reset();
    }
    return true;
  }

  Finding finding_of(const Claim& claim, const Site& before, const Site& after) {
    using Outcome = BisectAnswer::Outcome;
    const Point rival = claim.rivals.size() == 1 ? claim.rivals.front() : point_at(before.commit);
    Finding finding{.outcome = claim.is_exact ? Outcome::found : Outcome::range,
                    .members = claim.members,
                    .before = rival,
                    .after = claim.suspect,
                    .step = change_between(*ledger().find(rival), *ledger().find(claim.suspect)),
                    .reach = descendants_of(question().parents, {claim.members.back()})};
    finding.size = finding.step ? finding.step->estimate : claim.guess.bad - claim.guess.good;
    if (claim.is_exact && question().is_measured && question().luck == Luck::fixed &&
        chance_despite_luck(search().field(), search().signal(), partition_.cell_of(after.commit.value())) <
            question().confidence) {
      finding.outcome = Outcome::likely;
    }
    return finding;
  }

  SearchRules rules_;
  Commit last_;
  /// The earliest commit that is marked bad.
  std::optional<Commit> marked_end_;
  Partition partition_;
  std::vector<double> prior_;
  /// Still to search. The last is the current one.
  std::vector<Stretch> stretches_;
  /// Nothing when out of date.
  std::optional<StepSearch> search_;
  /// What the whole range showed, once the search has left it.
  std::optional<BisectAnswer> outline_;
  Findings findings_;
  std::optional<HeldMerge> held_;
  std::vector<Commit> acquitted_;
  int machine_moves_ = 0;
};

}  // namespace

std::unique_ptr<Bisector> history_bisector(const BisectQuestion& question) {
  return std::make_unique<HistoryBisector>(question);
}

}  // namespace bootsift::engine
