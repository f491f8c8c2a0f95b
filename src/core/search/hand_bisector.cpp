#include <algorithm>
#include <bitset>

#include "core/search/ancestry.hpp"
#include "core/search/bisectors.hpp"
#include "core/search/ledger.hpp"
#include "core/search/split.hpp"

namespace bootsift::engine {
namespace {

/// For each commit, exactly how many of the suspects are it or its ancestors. They are counted a block at a
/// time, which bounds the memory.
std::vector<std::size_t> suspects_held(const Parents& parents, const std::vector<Commit>& suspects) {
  constexpr std::size_t block = 1024;
  std::vector<std::size_t> held(parents.size());
  for (std::size_t first = 0; first < suspects.size(); first += block) {
    const std::size_t end = std::min(first + block, suspects.size());
    std::vector<std::bitset<block>> sets(1);
    std::vector<std::size_t> sizes(1);
    std::vector<std::size_t> place(parents.size());
    std::size_t due = first;
    for (Commit commit = suspects[first]; commit <= suspects.back(); ++commit) {
      const bool is_due = due < end && suspects[due] == commit;
      if (parents[commit].size() == 1 && !is_due) {
        place[commit] = place[parents[commit].front()];
      } else {
        std::bitset<block> set;
        for (const Commit parent : parents[commit]) {
          set |= sets[place[parent]];
        }
        if (is_due) {
          set.set(due++ - first);
        }
        place[commit] = sets.size();
        sets.push_back(set);
        sizes.push_back(set.count());
      }
      held[commit] += sizes[place[commit]];
    }
  }
  return held;
}

/// Plain halving on the marks.
class HandBisector final : public Bisector {
 public:
  explicit HandBisector(const BisectQuestion& question)
      : question_(question), bad_end_{static_cast<Commit>(question.parents.size() - 1)}, ledger_(bad_end_) {
    for (const Commit commit : marked(question.marks, Mark::Kind::skip)) {
      ledger_.add({{commit}, Observation::Kind::untestable});
    }
  }

  void observe(const Observation& observation) override { ledger_.add(observation); }

  std::optional<Request> next() override {
    const std::vector<Mark> marks = all_marks();
    const std::vector<Commit> suspects = suspects_under(marks);
    const std::vector<std::size_t> held = suspects_held(question_.parents, suspects);
    std::vector<Commit> judged = marked(marks, Mark::Kind::good);
    std::ranges::copy(marked(marks, Mark::Kind::bad), std::back_inserter(judged));
    const std::vector<Commit> closed = closed_commits(marks);
    const std::vector<double> chances = chances_of_testing(question_.parents, judged, closed);

    std::optional<Commit> best;
    double most_cleared = 0;
    for (const Commit commit : suspects) {
      const auto cleared = static_cast<double>(std::min(held[commit], suspects.size() - held[commit]));
      if (cleared * chances[commit] > most_cleared && !std::ranges::binary_search(closed, commit)) {
        best = commit;
        most_cleared = cleared * chances[commit];
      }
    }
    return best ? std::optional(Request{ledger_.to_ask_for({*best})}) : std::nullopt;
  }

  BisectAnswer answer() override {
    constexpr std::size_t few = 5;
    const std::vector<Commit> suspects = suspects_under(all_marks());
    BisectAnswer answer;
    if (suspects.empty() || next()) {
      for (std::size_t place = 0; place < std::min(few, suspects.size()); ++place) {
        answer.suspects.push_back({suspects[place], 1 / static_cast<double>(suspects.size())});
      }
      return answer;
    }
    answer.culprits = suspects;
    answer.outcome = suspects.size() == 1 ? BisectAnswer::Outcome::found : BisectAnswer::Outcome::range;
    if (suspects.size() == 1) {
      answer.steps = {{suspects.front()}};
    }
    return answer;
  }

  bool is_on_bad_side(const Point& point) override {
    const std::vector<Commit> suspects = suspects_under(all_marks());
    return point.size() == 1 && !suspects.empty() &&
           descendants_of(question_.parents, {suspects.back()})[point[0]];
  }

 private:
  [[nodiscard]] std::vector<Commit> suspects_under(const std::vector<Mark>& marks) const {
    const CommitSet allowed = allowed_by(question_.parents, marks);
    std::vector<Commit> suspects;
    for (Commit commit = 0; commit < allowed.size(); ++commit) {
      if (allowed[commit]) {
        suspects.push_back(commit);
      }
    }
    return suspects;
  }

  /// The owner's and the ends', and the same for their twins as far as that leaves a suspect.
  [[nodiscard]] std::vector<Mark> all_marks() const {
    std::vector<Mark> given{{{}, Mark::Kind::good}, {bad_end_, Mark::Kind::bad}};
    std::ranges::copy_if(question_.marks, std::back_inserter(given),
                         [](const Mark& mark) { return mark.kind != Mark::Kind::skip; });
    std::vector<Mark> marks = given;
    for (const Mark& mark : given) {
      const Record* record = ledger_.find(mark.point);
      for (const Ledger::Entry& entry : ledger_.entries()) {
        if (&ledger_.record(entry) == record && entry.point != mark.point) {
          marks.push_back({entry.point, mark.kind});
          if (suspects_under(marks).empty()) {
            marks.pop_back();
          }
        }
      }
    }
    return marks;
  }

  /// Sorted: those that are untestable, and those whose twin was judged in vain.
  [[nodiscard]] std::vector<Commit> closed_commits(const std::vector<Mark>& marks) const {
    std::vector<Commit> closed;
    for (const Ledger::Entry& entry : ledger_.entries()) {
      const Record& record = ledger_.record(entry);
      const auto is_marked = [&](const Point& point) {
        return std::ranges::count(marks, point, &Mark::point) > 0;
      };
      if (entry.point.size() == 1 &&
          (record.untestable || (is_marked(record.point) && !is_marked(entry.point)))) {
        closed.push_back(entry.point.front());
      }
    }
    std::ranges::sort(closed);
    return closed;
  }

  const BisectQuestion& question_;
  Point bad_end_;
  Ledger ledger_;
};

}  // namespace

std::unique_ptr<Bisector> hand_bisector(const BisectQuestion& question) {
  return std::make_unique<HandBisector>(question);
}

}  // namespace bootsift::engine
