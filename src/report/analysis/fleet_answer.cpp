#include "report/analysis/fleet_answer.hpp"

#include <fmt/format.h>

#include <set>

#include "report/analysis/answer.hpp"
#include "report/analysis/figures.hpp"
#include "report/analysis/wording.hpp"

namespace bootsift {
namespace {

constexpr std::size_t most_fleet_lines = 5;

/// A few machines can each show a change, and yet be too few to speak for others of their kind.
std::string shown_by_machines_alone(const Analysis& analysis, const CombinedChange& combined,
                                    double& largest) {
  constexpr std::size_t most_named = 3;
  std::set<std::size_t> open;
  for (const auto& comparison : combined.change.metrics) {
    if (!is_change(comparison.verdict)) {
      open.insert(comparison.metric);
    }
  }
  std::string text;
  for (const Verdict verdict : {Verdict::worse, Verdict::better}) {
    Strings cases;
    for (const std::size_t member : combined.members) {
      const PairComparison& pair = analysis.pairs[member];
      for (const auto& comparison : pair.metrics) {
        if (comparison.verdict == verdict && (open.contains(comparison.metric) || !ratio_of(comparison))) {
          largest = std::max(largest, size_of_change(comparison));
          cases.push_back(fmt::format("{} on {}{}", analysis.labels[comparison.metric],
                                      analysis.fleet.value().run_with(pair.pair.config).label,
                                      ratio_of(comparison) ? " (" + change_cell(comparison) + ")" : ""));
        }
      }
    }
    if (!cases.empty()) {
      text +=
          fmt::format("; {} by itself: {}", verdict_name(verdict), join(first_few(cases, most_named), ", "));
    }
  }
  return text;
}

Answer change_lines(const Results& results, const Analysis& analysis) {
  const Fleet& fleet = analysis.fleet.value();
  std::multimap<double, AnswerLine, std::greater<>> by_size;
  std::set<std::size_t> alone(analysis.shown.begin(), analysis.shown.end());
  for (const auto& combined : fleet.combined) {
    double size = largest_change(combined.change);
    const std::string finding =
        pair_finding(results, analysis, combined.change) + shown_by_machines_alone(analysis, combined, size);
    by_size.emplace(size, AnswerLine{combined_subject(fleet, combined), finding});
    std::ranges::for_each(combined.members, [&](std::size_t member) { alone.erase(member); });
  }
  for (const std::size_t index : alone) {
    const PairComparison& pair = analysis.pairs[index];
    by_size.emplace(largest_change(pair),
                    AnswerLine{fleet.subjects[index] + ", on " + fleet.run_with(pair.pair.config).label,
                               pair_finding(results, analysis, pair)});
  }
  Answer lines;
  for (auto& [size, line] : by_size) {
    lines.push_back(std::move(line));
  }
  return lines;
}

Answer dissent_lines(const Analysis& analysis) {
  Answer lines;
  for (const auto& combined : analysis.fleet.value().combined) {
    for (const auto& [machine, metric, ratio, usual_ratio] : combined.dissents) {
      lines.push_back({machine + " disagrees with the rest",
                       fmt::format("{} goes to {} there, and to {} on most ({})", analysis.labels[metric],
                                   ratio_text(ratio), ratio_text(usual_ratio), combined.subject)});
    }
  }
  return lines;
}

Answer shortened(Answer lines, std::string_view what) {
  if (const std::size_t all = lines.size(); all > most_fleet_lines) {
    lines.resize(most_fleet_lines - 1);
    lines.push_back({.finding = fmt::format("{} more {} are under Details.", all - lines.size(), what)});
  }
  return lines;
}

}  // namespace

std::string combined_subject(const Fleet& fleet, const CombinedChange& combined) {
  const bool is_only_kind = std::ranges::all_of(fleet.runs, [&](const FleetRun& run) {
    return run.machine.hardware == combined.hardware || run.machine.hardware.empty();
  });
  return fmt::format("{}, on {}{}", combined.subject, counted(combined.machines, "machine"),
                     is_only_kind ? "" : " with " + combined.hardware);
}

Answer fleet_answer(const Results& results, const Analysis& analysis) {
  Answer lines = shortened(change_lines(results, analysis), "comparisons");
  if (lines.empty()) {
    return {
        {"Nothing to compare",
         "no run has two configs with results. Runs of one machine can be set against each other by name, "
         "as in old=3 new=4."}};
  }
  std::ranges::move(shortened(dissent_lines(analysis), "disagreements"), std::back_inserter(lines));
  return lines;
}

}  // namespace bootsift
