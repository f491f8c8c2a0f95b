#include <fmt/format.h>

#include <cmath>
#include <span>

#include "report/analysis/answer.hpp"
#include "report/analysis/figures.hpp"
#include "report/analysis/matrix_effects.hpp"
#include "report/analysis/wording.hpp"
#include "report/sections/change_chart.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

std::vector<doc::ChangeChart> charts_by_pair(const Results& results, const Analysis& analysis) {
  std::vector<doc::ChangeChart> charts;
  for (const std::size_t index : analysis.shown) {
    const PairComparison& pair = analysis.pairs[index];
    charts.push_back(pair_chart(pair_subject(results, analysis.names, pair.pair), results, analysis, pair));
  }
  return charts;
}

std::vector<doc::ChangeChart> charts_by_metric(const Results& results, const Analysis& analysis) {
  std::vector<doc::ChangeChart> charts;
  charts.reserve(results.metrics.size() + 1);
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    charts.push_back(blank_chart(metric_cell(results, analysis, metric), "comparison"));
  }
  charts.push_back(blank_chart("Overall speed", "comparison"));
  for (const std::size_t index : ranked_pairs(analysis)) {
    const PairComparison& pair = analysis.pairs[index];
    const std::string subject = pair_subject(results, analysis.names, pair.pair);
    for (const auto& comparison : pair.metrics) {
      add_change_row(charts[comparison.metric], subject, results, comparison,
                     mark_of(results, analysis, comparison));
    }
    // The grid has this for the configs of a matrix.
    if (results.configs[pair.pair.config].axes.empty()) {
      add_overall_row(charts.back(), subject, pair);
    }
  }
  std::erase_if(charts, [](const doc::ChangeChart& chart) { return chart.marks.empty(); });
  return charts;
}

doc::Table value_table(const Results& results, const Analysis& analysis, std::size_t config) {
  doc::Table table{
      .caption = results.configs[config].name, .heading = {"benchmark", "value"}, .alignment = "lr"};
  for (const auto& [metric, boots] : results.configs[config].samples) {
    table.rows.push_back(
        {{metric_cell(results, analysis, metric), value_cell(metric_value(results, config, metric).value)}});
  }
  return table;
}

/// With a word only where some verdict bears out its direction.
void add_grid_cell(doc::Row& row, const PairComparison& pair) {
  const double ratio = pair.geomean_ratio.value();
  const Verdict direction = ratio < 1 ? Verdict::worse : Verdict::better;
  const bool is_shown = std::ranges::count(pair.metrics, std::optional(direction), &Comparison::verdict) > 0;
  row.cells.push_back(ratio_text(ratio) + (is_shown ? fmt::format(" ({})", verdict_name(direction)) : ""));
  row.tones.resize(row.cells.size());
  row.tones.back() = is_shown ? doc::tone_of(direction) : doc::Tone::plain;
}

std::string or_default(const std::string& settings) { return settings.empty() ? "default" : settings; }

doc::Table effects_table(const MatrixGrid& grid) {
  doc::Table table{.caption = "The effect of each axis, averaged over the others",
                   .heading = {"axis", "change"},
                   .alignment = "ll" + std::string(grid.kernels.size(), 'l')};
  table.heading.insert(table.heading.end(), grid.kernels.begin(), grid.kernels.end());
  for (const auto& effect : grid.effects) {
    doc::Row& row = table.rows.emplace_back(
        doc::Row{{effect.axis, or_default(effect.from) + " \u2192 " + or_default(effect.to)}});
    for (const auto& ratio : effect.ratios) {
      row.cells.push_back(ratio ? ratio_text(*ratio) : "-");
    }
  }
  return table;
}

}  // namespace

doc::Section overview_section(const Results& results, const Analysis& analysis) {
  constexpr std::size_t most_rows = 30;
  const std::vector<std::size_t> ranked = ranked_pairs(analysis);
  doc::ChangeChart chart{.table = {.heading = {""}, .alignment = "l"},
                         .scale = gain_scale(results, analysis)};
  const bool is_one_pair = ranked.size() == 1;
  for (const std::size_t index : std::span(ranked).first(std::min(ranked.size(), most_rows))) {
    const PairComparison& pair = analysis.pairs[index];
    std::vector<doc::Mark> marks;
    for (auto& [comparison, mark] : by_gain(results, analysis, pair)) {
      if (mark && is_one_pair) {
        chart.table.rows.push_back({{analysis.labels[comparison->metric]}});
        chart.marks.push_back({*mark});
      } else if (mark) {
        marks.push_back(*mark);
      }
    }
    if (marks.size() > 1 && pair.geomean_ratio) {
      std::ranges::for_each(marks, [](doc::Mark& mark) { mark.interval.reset(); });
      marks.push_back(overall_mark(*pair.geomean_ratio));
    }
    if (!is_one_pair) {
      chart.table.rows.push_back({{pair_subject(results, analysis.names, pair.pair)}});
      chart.marks.push_back(marks);
    }
  }
  // One pair's chart would be that of its details, which follow at once in a format without pictures.
  doc::Section section{.id = "overview", .title = "At a glance", .is_pictures = is_one_pair};
  if (chart.marks.empty()) {
    return section;
  }
  section.blocks.emplace_back(chart);
  if (ranked.size() > most_rows) {
    section.blocks.emplace_back(
        doc::Paragraph{fmt::format("These are the {} largest of {} comparisons.", most_rows, ranked.size())});
  }
  section.blocks.emplace_back(
      doc::Paragraph{"A dot for each metric, hollow if it is inconclusive, and a diamond for all together. "
                     "Worse is always to the left. The shaded band is the margin.",
                     true});
  return section;
}

doc::Section grid_section(const Results& results, const Analysis& analysis) {
  doc::Section section{"matrix", "Details: kernels and flags"};
  const MatrixGrid grid = matrix_grid(results);
  // With one kernel and one metric, the comparisons below say it all.
  const bool sums_up =
      grid.settings.size() > 2 && std::ranges::count(results.metrics, true, &Metric::judged) > 1;
  const bool is_grid = (grid.kernels.size() > 1 && grid.settings.size() > 1) || !grid.effects.empty();
  if (analysis.pairs.empty() || (!is_grid && !sums_up && grid.kernels.size() < 3)) {
    return section;
  }
  const auto baseline =
      static_cast<std::size_t>(std::ranges::find_if(results.configs, has_samples) - results.configs.begin());
  std::map<std::size_t, const PairComparison*> against_baseline;
  for (const auto& pair : analysis.pairs) {
    if (pair.pair.reference == baseline && pair.geomean_ratio) {
      against_baseline[pair.pair.config] = &pair;
    }
  }
  constexpr std::size_t most_open_rows = 40;
  doc::Table table{.caption = "Overall speed, against the baseline",
                   .heading = {"flags"},
                   .alignment = std::string(grid.kernels.size() + 1, 'l'),
                   .is_folded = grid.settings.size() > most_open_rows};
  table.heading.insert(table.heading.end(), grid.kernels.begin(), grid.kernels.end());
  for (std::size_t settings = 0; settings < grid.settings.size(); ++settings) {
    doc::Row& row = table.rows.emplace_back(doc::Row{{or_default(grid.settings[settings])}});
    for (std::size_t kernel = 0; kernel < grid.kernels.size(); ++kernel) {
      const auto cell = grid.cells.find({settings, kernel});
      if (cell == grid.cells.end()) {
        row.cells.emplace_back();
      } else if (against_baseline.contains(cell->second)) {
        add_grid_cell(row, *against_baseline.at(cell->second));
      } else {
        row.cells.push_back(cell->second == baseline ? "baseline"
                                                     : spelling(results.configs[cell->second].status));
      }
    }
  }
  section.blocks.emplace_back(std::move(table));
  if (!grid.effects.empty()) {
    section.blocks.emplace_back(effects_table(grid));
  }
  return section;
}

doc::Section changes_section(const Results& results, const Analysis& analysis) {
  constexpr std::size_t most_open_rows = 400;
  doc::Section section{"changes", analysis.shown.empty() ? "Details: values" : "Details: each comparison"};
  const doc::GainScale scale = gain_scale(results, analysis);
  // Whichever gives fewer tables.
  const bool has_more_pairs = analysis.shown.size() > results.metrics.size();
  for (auto& chart :
       has_more_pairs ? charts_by_metric(results, analysis) : charts_by_pair(results, analysis)) {
    chart.scale = scale;
    chart.table.is_folded =
        analysis.shown.size() > 1 && analysis.shown.size() * results.metrics.size() > most_open_rows;
    section.blocks.emplace_back(std::move(chart));
  }
  if (!analysis.shown.empty()) {
    section.blocks.emplace_back(doc::Paragraph{
        verdict_key(analysis) + " Overall speed is a geometric mean, and has no test of its own."});
    return section;
  }
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    if (has_samples(results.configs[config])) {
      section.blocks.emplace_back(value_table(results, analysis, config));
    }
  }
  return section;
}

}  // namespace bootsift
