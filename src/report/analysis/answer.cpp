#include "report/analysis/answer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "report/analysis/figures.hpp"
#include "report/analysis/wording.hpp"

namespace bootsift {
namespace {

/// One pair's verdicts.
class PairFinding {
 public:
  PairFinding(const Results& results, const Analysis& analysis, const PairComparison& pair)
      : results_(results), analysis_(analysis), pair_(pair) {
    std::set<std::string> benchmarks;
    for (const auto& comparison : pair.metrics) {
      if (comparison.verdict) {
        by_verdict_[*comparison.verdict].push_back(&comparison);
        benchmarks.insert(results.metrics[comparison.metric].benchmark);
        is_provisional_ = is_provisional_ || comparison.provisional;
        ++total_;
      }
    }
    all_ = counted(total_, benchmarks.size() == total_ ? "benchmark" : "metric");
    for (auto& [verdict, comparisons] : by_verdict_) {
      std::ranges::sort(comparisons, {}, [&](const Comparison* one) {
        // A suite's own score is what its users look for first.
        const bool is_score = results.metrics[one->metric].name.starts_with("index-");
        return std::tuple(!is_score,
                          one->change_percent || verdict != Verdict::inconclusive ? -size_of_change(*one) : 0,
                          one->metric);
      });
    }
  }

  [[nodiscard]] std::string text() const {
    if (total_ == 0) {
      return "no benchmark can be compared";
    }
    if (std::ranges::all_of(pair_.metrics,
                            [](const Comparison& one) { return !one.verdict || is_one_run_a_side(one); })) {
      return fmt::format("{} inconclusive, from one run a side{}", all_, unproven_change());
    }
    const bool has_changed = by_verdict_.contains(Verdict::worse) || by_verdict_.contains(Verdict::better);
    return (has_changed ? changes() : counts() + unproven_change()) +
           (is_provisional_ ? " (provisional)" : "");
  }

 private:
  [[nodiscard]] std::string phrase(const Comparison& comparison) const {
    return change_phrase(results_.metrics[comparison.metric], comparison);
  }

  [[nodiscard]] std::string count(Verdict verdict, bool is_first) const {
    return fmt::format("{}{} {}", by_verdict_.at(verdict).size(), is_first ? " of " + all_ : "",
                       verdict_name(verdict));
  }

  [[nodiscard]] std::string counts() const {
    Strings parts;
    for (const auto& [verdict, comparisons] : by_verdict_) {
      parts.push_back(count(verdict, parts.empty()));
    }
    return join(parts, ", ");
  }

  /// The largest difference that had too few boots for a verdict.
  [[nodiscard]] std::string unproven_change() const {
    if (!by_verdict_.contains(Verdict::inconclusive)) {
      return "";
    }
    const Comparison& largest = *by_verdict_.at(Verdict::inconclusive).front();
    if (!largest.provisional ||
        std::abs(largest.change_percent.value_or(0)) <= analysis_.design.margin_percent) {
      return "";
    }
    return fmt::format("; {} {}, which may be chance", analysis_.labels[largest.metric], phrase(largest));
  }

  [[nodiscard]] std::string changes() const {
    if (total_ == 1) {
      const auto& [verdict, only] = *by_verdict_.begin();
      return fmt::format("{} is {}, {}{}", analysis_.labels[only[0]->metric], verdict_name(verdict),
                         ratio_of(*only[0]) ? "at " : "", phrase(*only[0]));
    }
    const bool goes_both_ways = by_verdict_.contains(Verdict::worse) && by_verdict_.contains(Verdict::better);
    Strings parts;
    for (const auto verdict : {Verdict::worse, Verdict::better}) {
      if (by_verdict_.contains(verdict)) {
        parts.push_back(count(verdict, parts.empty()) + largest_changes(verdict, goes_both_ways ? 1 : 2));
      }
    }
    if (by_verdict_.contains(Verdict::inconclusive)) {
      parts.push_back(count(Verdict::inconclusive, false));
    }
    // A change from or to zero has no ratio, so the overall figure would leave out the largest.
    const bool has_every_ratio = std::ranges::all_of(
        pair_.metrics, [](const Comparison& one) { return !is_change(one.verdict) || ratio_of(one); });
    // With no change shown that way, the figure would put a name to noise.
    if (const auto& overall = pair_.geomean_ratio;
        overall && has_every_ratio && by_verdict_.contains(*overall < 1 ? Verdict::worse : Verdict::better)) {
      parts.push_back(fmt::format("overall {} the speed", ratio_text(*overall)));
    }
    return join(parts, "; ");
  }

  [[nodiscard]] std::string largest_changes(Verdict verdict, std::size_t most) const {
    const auto& comparisons = by_verdict_.at(verdict);
    Strings named;
    for (const Comparison* const comparison :
         std::span(comparisons).first(std::min(most, comparisons.size()))) {
      named.push_back(analysis_.labels[comparison->metric] + " " + phrase(*comparison));
    }
    return fmt::format(" ({}{})", comparisons.size() > most ? "such as " : "", join(named, ", "));
  }

  const Results& results_;
  const Analysis& analysis_;
  const PairComparison& pair_;
  /// Each list has the largest first.
  std::map<Verdict, std::vector<const Comparison*>> by_verdict_;
  std::size_t total_ = 0;
  std::string all_;
  bool is_provisional_ = false;
};

bool has_verdict(const PairComparison& pair, Verdict verdict) {
  return std::ranges::count(pair.metrics, std::optional(verdict), &Comparison::verdict) > 0;
}

AnswerLine count_of_the_rest(const Analysis& analysis, std::span<const std::size_t> rest) {
  std::map<std::string_view, int> counts;
  for (const std::size_t index : rest) {
    const PairComparison& pair = analysis.pairs[index];
    if (has_verdict(pair, Verdict::worse) || has_verdict(pair, Verdict::better)) {
      ++counts["changed less"];
    } else {
      ++counts[has_verdict(pair, Verdict::same) && !has_verdict(pair, Verdict::inconclusive)
                   ? "same"
                   : "inconclusive"];
    }
  }
  Strings parts;
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, kind));
  }
  return {fmt::format("{} more comparisons", rest.size()), join(parts, ", ")};
}

AnswerLine why_no_answer(const ReportInput& input) {
  const bool more_to_come = is_among(input.state, {Phase::queued, Phase::running, Phase::paused});
  const auto measured = std::ranges::find_if(input.results.configs, has_samples);
  if (measured != input.results.configs.end()) {
    return {more_to_come ? "Nothing to compare yet" : "Nothing to compare",
            fmt::format("only {} has results.", measured->name)};
  }
  if (more_to_come) {
    return {.finding = "No results yet."};
  }
  return {"No results", "nothing was measured."};
}

}  // namespace

std::string pair_finding(const Results& results, const Analysis& analysis, const PairComparison& pair) {
  return PairFinding(results, analysis, pair).text();
}

double largest_change(const PairComparison& pair) {
  double largest = 0;
  for (const auto& comparison : pair.metrics) {
    largest = std::max(largest, is_change(comparison.verdict) ? size_of_change(comparison) : 0);
  }
  return largest;
}

std::optional<std::pair<ConfigPair, std::size_t>> largest_regression(const Analysis& analysis) {
  std::optional<std::pair<ConfigPair, std::size_t>> found;
  double largest = 0;
  for (const std::size_t index : analysis.shown) {
    for (const auto& comparison : analysis.pairs[index].metrics) {
      if (comparison.verdict == Verdict::worse && size_of_change(comparison) > largest) {
        largest = size_of_change(comparison);
        found = {analysis.pairs[index].pair, comparison.metric};
      }
    }
  }
  return found;
}

std::vector<std::size_t> ranked_pairs(const Analysis& analysis) {
  std::vector<std::tuple<double, double, std::size_t>> sizes;
  sizes.reserve(analysis.shown.size());
  for (const std::size_t index : analysis.shown) {
    sizes.emplace_back(-largest_change(analysis.pairs[index]),
                       -std::abs(std::log(analysis.pairs[index].geomean_ratio.value_or(1))), index);
  }
  std::ranges::sort(sizes);
  std::vector<std::size_t> ranked;
  ranked.reserve(sizes.size());
  for (const auto& [largest_shown, overall, index] : sizes) {
    ranked.push_back(index);
  }
  return ranked;
}

Answer answer_lines(const ReportInput& input, const Analysis& analysis) {
  constexpr std::size_t most_lines = 5;
  const std::vector<std::size_t> ranked = ranked_pairs(analysis);
  if (ranked.empty()) {
    return {why_no_answer(input)};
  }
  const std::size_t told = ranked.size() > most_lines ? most_lines - 1 : ranked.size();
  Answer lines;
  for (const std::size_t index : std::span(ranked).first(told)) {
    const PairComparison& pair = analysis.pairs[index];
    lines.push_back({pair_subject(input.results, analysis.names, pair.pair),
                     pair_finding(input.results, analysis, pair)});
  }
  if (told < ranked.size()) {
    lines.push_back(count_of_the_rest(analysis, std::span(ranked).subspan(told)));
  }
  return lines;
}

}  // namespace bootsift
