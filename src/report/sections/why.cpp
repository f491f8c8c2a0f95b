#include <fmt/format.h>

#include <cmath>
#include <span>

#include "report/analysis/answer.hpp"
#include "report/analysis/figures.hpp"
#include "report/analysis/wording.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

std::size_t config_named(const Results& results, const std::string& name) {
  return std::ranges::find(results.configs, name, &ConfigResult::name) - results.configs.begin();
}

std::string cost_cell(double percent) { return fmt::format("{:.{}f}", percent, percent < 100 ? 1 : 0); }

doc::Table function_table(const ProfileDifference& profile, const std::string& caption) {
  constexpr std::size_t most = 10;
  doc::Table table{
      .caption = caption, .heading = {"function", "module", "before", "after", ""}, .alignment = "llrrl"};
  for (const auto& change : std::span(profile.functions).first(std::min(most, profile.functions.size()))) {
    table.rows.push_back({.cells = {change.function.name, change.function.module, cost_cell(change.before),
                                    cost_cell(change.after),
                                    std::string(change.after > change.before ? "grew" : "shrank") +
                                        (change.is_touched ? "; the culprit touches it" : "")},
                          .tone = change.is_touched ? doc::Tone::culprit : doc::Tone::plain});
  }
  table.rows.push_back({{"all functions", "", cost_cell(100), cost_cell(profile.total), ""}});
  return table;
}

std::string split_sentence(const ProfileDifference& profile, const Strings& sides) {
  const auto split = [](const TimeSplit& time) {
    return fmt::format("{:.0f}% user, {:.0f}% kernel and {:.0f}% idle", time.user, time.kernel, time.idle);
  };
  return fmt::format("The CPUs were {} under {}, and {} under {}.", split(profile.reference.split), sides[0],
                     split(profile.config.split), sides[1]);
}

/// As wide as the dearer side's costs, since the other's picture would lack just what is of interest.
doc::Flame flame_boxes(const ProfileDifference& profile, const Strings& sides) {
  const bool is_config_dearer = profile.total >= 100;
  const double percent = std::max(profile.total, 100.0) / 100;
  doc::Flame flame;
  // By depth: where the next box begins.
  std::vector<double> edges{0};
  for (const auto& frame : profile.flame) {
    const double dear = is_config_dearer ? frame.after : frame.before;
    const double cheap = is_config_dearer ? frame.before : frame.after;
    edges.resize(frame.depth + 1);
    const double left = edges.back();
    edges.back() += dear / percent;
    edges.push_back(left);
    if (dear > 0) {
      const Function& function = frame.function;
      flame.boxes.push_back(
          {.name = function.name,
           .title = fmt::format("{}{}: {} under {}, {} under {}", function.name,
                                function.module.empty() ? "" : " (" + function.module + ")",
                                cost_cell(frame.before), sides[0], cost_cell(frame.after), sides[1]),
           .depth = frame.depth,
           .left = left,
           .width = dear / percent,
           .excess = (dear - cheap) / std::max(dear, cheap),
           .is_touched = frame.is_touched});
    }
  }
  return flame;
}

void add_profile(doc::Section& section, const ProfileDifference& profile, const ReportInput& input,
                 const Analysis& analysis) {
  const ConfigPair pair{config_named(input.results, profile.reference.config),
                        config_named(input.results, profile.config.config)};
  const Strings sides{analysis.names.at(pair.reference), analysis.names.at(pair.config)};
  const std::string subject =
      fmt::format("{}, {}", profile.benchmark, pair_subject(input.results, analysis.names, pair));
  if (!profile.problem.empty()) {
    section.blocks.emplace_back(
        doc::Paragraph{fmt::format("There is no profile of {}: {}.", subject, profile.problem)});
    return;
  }
  if (profile.functions.empty()) {
    section.blocks.emplace_back(
        doc::Paragraph{fmt::format("In the profile of {}, no function stands out from the difference between "
                                   "two profiles of the same side.",
                                   subject)});
  } else {
    section.blocks.emplace_back(function_table(profile, "The profile of " + subject));
  }
  section.blocks.emplace_back(doc::Paragraph{split_sentence(profile, sides)});
  if (!profile.flame.empty()) {
    section.blocks.emplace_back(flame_boxes(profile, sides));
    section.blocks.emplace_back(
        doc::Paragraph{fmt::format("The calls under {}, from the top down. The more orange, the more of a "
                                   "box is extra; blue has shrunk.{}",
                                   sides[profile.total >= 100 ? 1 : 0],
                                   std::ranges::any_of(profile.flame, &FlameFrame::is_touched)
                                       ? " The culprit touches those with a frame."
                                       : ""),
                       true});
  }
}

void add_counters(doc::Section& section, const Results& results, const Analysis& analysis) {
  constexpr std::size_t most_pairs = 4;
  constexpr std::size_t most_rows = 8;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const MovedCounter*>> by_pair;
  for (const auto& counter : analysis.counters) {
    by_pair[{counter.pair.reference, counter.pair.config}].push_back(&counter);
  }
  std::vector<ConfigPair> pairs;
  for (const std::size_t index : ranked_pairs(analysis)) {
    pairs.push_back(analysis.pairs[index].pair);
  }
  if (pairs.empty() && !analysis.counters.empty()) {
    pairs = {analysis.counters.front().pair};
  }
  std::erase_if(pairs, [&](ConfigPair pair) { return !by_pair.contains({pair.reference, pair.config}); });
  std::size_t told = 0;
  for (const ConfigPair pair : std::span(pairs).first(std::min(pairs.size(), most_pairs))) {
    doc::Table table{.caption = "What else moved, " + pair_subject(results, analysis.names, pair),
                     .heading = {"benchmark", "counter", "from", "to", ""},
                     .alignment = "llrrl"};
    for (const MovedCounter* const counter : by_pair.at({pair.reference, pair.config})) {
      if (table.rows.size() < most_rows) {
        table.rows.push_back({{counter->benchmark, counter->name, value_cell(counter->from),
                               value_cell(counter->to), counter->unit}});
      }
    }
    told += table.rows.size();
    section.blocks.emplace_back(table);
  }
  if (told > 0) {
    const std::size_t rest = analysis.counters.size() - told;
    section.blocks.emplace_back(
        doc::Paragraph{"These are clues, and have no verdict." +
                       (rest > 0 ? fmt::format(" The JSON report has {} more.", rest) : "")});
  }
}

}  // namespace

doc::Section why_section(const ReportInput& input, const Analysis& analysis) {
  doc::Section section{"why", "Why"};
  for (const auto& profile : input.profiles) {
    add_profile(section, profile, input, analysis);
  }
  const auto measured =
      std::ranges::find_if(input.profiles, [](const auto& profile) { return !profile.functions.empty(); });
  if (measured != input.profiles.end()) {
    section.blocks.emplace_back(doc::Paragraph{fmt::format(
        "A function's figure is its own CPU time ({}) for one unit of work, where all of \"before\" is 100.",
        measured->event)});
  }
  add_counters(section, input.results, analysis);
  return section;
}

}  // namespace bootsift
