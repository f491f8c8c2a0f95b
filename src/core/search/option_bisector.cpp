#include <algorithm>
#include <numeric>
#include <span>

#include "core/search/bisectors.hpp"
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

class OptionBisector final : public Bisector {
 public:
  explicit OptionBisector(const BisectQuestion& question)
      : rules_(rules_of(question)), options_(question.options), ledger_(all_options(options_)) {}

  void observe(const Observation& observation) override {
    ledger_.add(observation);
    standing_.reset();
  }
  std::optional<Point> next() override { return standing().next; }
  BisectAnswer answer() override { return standing().answer; }

  bool is_on_bad_side(const Point& point) override {
    const Point& culprits = standing().answer.culprits;
    return culprits.empty() ? point.size() == options_ : std::ranges::includes(point, culprits);
  }

 private:
  struct Standing {
    std::optional<Point> next;
    BisectAnswer answer;
  };

  const Standing& standing() {
    if (!standing_) {
      standing_ = play_rounds();
    }
    return *standing_;
  }

  /// Every round is judged afresh, so a later boot can overturn an earlier round.
  [[nodiscard]] Standing play_rounds() const {
    constexpr int other_orders = 4;
    constexpr std::size_t patience = 4;
    OptionLine line{.open = all_options(options_)};
    Standing standing;
    double confidence = 1;
    bool is_exact = true;
    for (int round = 1, attempt = 0;; ++round) {
      SearchRules rules = rules_;
      // These shares of the risk add up to 1, however many rounds there are.
      rules.confidence = 1 - (1 - rules_.confidence) / (round * (round + 1.0));
      rules.margin_percent = round == 1 ? rules_.margin_percent : 0;
      rules.patience = attempt < other_orders ? patience : rules.patience;
      Parents chain(line.open.size() + 1);
      for (Commit commit = 1; commit < chain.size(); ++commit) {
        chain[commit] = {commit - 1};
      }
      Partition partition(chain);
      const StepSearch search(field_of(line, partition), rules);
      if (round == 1) {
        standing.answer = search.outline();
      }
      if (search.state() != StepSearch::State::located) {
        return unfinished(std::move(standing), line, search, confidence);
      }

      confidence *= search.confidence();
      const Commit first = search.culprits().front();
      const Commit last = search.culprits().back();
      const std::size_t cleared = first == 0 ? 0 : first - 1;
      line.open.resize(last);
      const auto suspects = std::span(line.open).subspan(cleared);
      if (suspects.size() > 1 && attempt < other_orders) {
        reorder(suspects, attempt++);
        continue;
      }
      attempt = 0;
      is_exact = is_exact && (first == last || line.kept.size() + last == 1);
      line.kept.insert(line.kept.end(), suspects.begin(), suspects.end());
      line.open.resize(cleared);
      if (line.open.empty()) {
        standing.answer.outcome = is_exact ? BisectAnswer::Outcome::found : BisectAnswer::Outcome::range;
        standing.answer.confidence = confidence;
        standing.answer.culprits = line.point_at(0);
        measure(standing.answer, *search.field().kernels[search.after().kernel]);
        return standing;
      }
    }
  }

  [[nodiscard]] Field field_of(const OptionLine& line, Partition& partition) const {
    const auto last = static_cast<Commit>(line.open.size());
    Field field = make_field(partition, good_end(), line.tried_in(ledger_, options_), last);
    // Even odds that the kept options are enough. With none kept, commit 0 is the good end's twin.
    field.first_weight = line.kept.empty() ? 1 : last;
    return field;
  }

  [[nodiscard]] Standing unfinished(Standing standing, const OptionLine& line, const StepSearch& search,
                                    double confidence) const {
    if (search.state() == StepSearch::State::asking) {
      standing.next = ledger_.to_ask_for(search.wanted() ? line.point_at(*search.wanted()) : Point{});
    }
    for (const std::uint32_t option : line.kept) {
      standing.answer.suspects.push_back({option, confidence});
    }
    for (const auto& [commit, probability] : search.suspects()) {
      if (commit > 0) {
        standing.answer.suspects.push_back({line.open[commit - 1], confidence * probability});
      }
    }
    return standing;
  }

  /// Sets the culprits alone against both ends.
  void measure(BisectAnswer& answer, const Record& alone) const {
    const Ledger::Entry& bad_end = ledger_.entries()[bad_place];
    if (!rules_.is_measured) {
      return;
    }
    const auto signal = measured_signal({&good_end(), &ledger_.record(bad_end), &alone}, rules_.confidence,
                                        rules_.margin_percent);
    constexpr std::size_t alone_place = 2;
    answer.step = signal->change(good_place, alone_place);
    if (signal->is_worse(alone_place, bad_place)) {
      answer.rest.emplace_back(answer.culprits, bad_end.point);
    }
  }

  [[nodiscard]] const Record& good_end() const { return ledger_.record(ledger_.entries().front()); }

  SearchRules rules_;
  std::uint32_t options_;
  Ledger ledger_;
  std::optional<Standing> standing_;
};

}  // namespace

std::unique_ptr<Bisector> option_bisector(const BisectQuestion& question) {
  return std::make_unique<OptionBisector>(question);
}

}  // namespace bootsift::engine
