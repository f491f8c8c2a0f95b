#include <fmt/format.h>

#include <cmath>
#include <span>

#include "report/analysis/answer.hpp"
#include "report/analysis/figures.hpp"
#include "report/analysis/matrix_effects.hpp"
#include "report/analysis/wording.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

double gain_of(const Metric& metric, double percent) {
  const double change = std::log1p(std::max(percent, -99.999) / 100);
  return metric.better == Better::higher ? change : -change;
}

double round_reach(double gain) {
  for (const double factor : {1.05, 1.1, 1.25, 1.5, 2., 3., 5., 10., 20., 50.}) {
    if (std::log(factor) >= gain) {
      return std::log(factor);
    }
  }
  return std::log(10) * std::ceil(gain / std::log(10));
}

/// One scale for every pair.
doc::GainScale gain_scale(const Results& results, const Analysis& analysis) {
  const double margin = std::log1p(analysis.design.margin_percent / 100);
  double worst = margin;
  double best = margin;
  for (const std::size_t index : analysis.shown) {
    for (const auto& comparison : analysis.pairs[index].metrics) {
      if (comparison.verdict && ratio_of(comparison)) {
        const double gain = gain_of(results.metrics[comparison.metric], comparison.change_percent.value());
        worst = std::max(worst, -gain);
        best = std::max(best, gain);
      }
    }
  }
  // Wide intervals run off the ends, so that they cannot squeeze the changes themselves.
  return {round_reach(std::max(1.1 * worst, best / 3)), round_reach(std::max(1.1 * best, worst / 3)), margin};
}

/// A change with no ratio lies at the very end.
std::optional<doc::Mark> mark_of(const Results& results, const Analysis& analysis,
                                 const Comparison& comparison) {
  const Metric& metric = results.metrics[comparison.metric];
  doc::Mark mark{.tone = doc::tone_of(comparison.verdict),
                 .title = analysis.labels[comparison.metric] + ": " + verdict_cell(results, comparison)};
  if (comparison.verdict && ratio_of(comparison)) {
    mark.gain = gain_of(metric, comparison.change_percent.value());
  } else if (is_change(comparison.verdict)) {
    mark.gain = comparison.verdict == Verdict::better ? HUGE_VAL : -HUGE_VAL;
  } else {
    return std::nullopt;
  }
  if (comparison.interval) {
    mark.interval = {gain_of(metric, comparison.interval->low), gain_of(metric, comparison.interval->high)};
  }
  return mark;
}

doc::Mark overall_mark(double ratio) {
  return {.gain = std::log(ratio), .title = "overall", .is_overall = true};
}

/// The worst first, and last what has no mark.
std::vector<std::pair<const Comparison*, std::optional<doc::Mark>>> by_gain(const Results& results,
                                                                            const Analysis& analysis,
                                                                            const PairComparison& pair) {
  std::vector<std::pair<const Comparison*, std::optional<doc::Mark>>> marked;
  marked.reserve(pair.metrics.size());
  for (const auto& comparison : pair.metrics) {
    marked.emplace_back(&comparison, mark_of(results, analysis, comparison));
  }
  std::ranges::sort(marked, {}, [](const auto& one) {
    return std::tuple(!one.second, one.second ? one.second->gain : 0, one.first->metric);
  });
  return marked;
}

doc::ChangeChart blank_chart(const std::string& caption, const std::string& first_column) {
  return {{.caption = caption,
           .heading = {first_column, "from", "to", "change", "95% interval", "verdict"},
           .alignment = "lrrrrl"}};
}

void add_change_row(doc::ChangeChart& chart, const std::string& label, const Results& results,
                    const Comparison& comparison, const std::optional<doc::Mark>& mark) {
  doc::Row row{{label, value_cell(comparison.reference.value), value_cell(comparison.config.value),
                change_cell(comparison), interval_cell(comparison), verdict_cell(results, comparison)}};
  row.tones.resize(row.cells.size());
  row.tones.back() = doc::tone_of(comparison.verdict);
  chart.table.rows.push_back(row);
  chart.marks.push_back(mark ? std::vector{*mark} : std::vector<doc::Mark>{});
}

void add_overall_row(doc::ChangeChart& chart, const std::string& label, const PairComparison& pair) {
  const auto judged =
      std::ranges::count_if(pair.metrics, [](const Comparison& one) { return one.verdict.has_value(); });
  if (pair.geomean_ratio && judged > 1) {
    chart.table.rows.push_back({{label, "", "", ratio_text(*pair.geomean_ratio), "", ""}});
    chart.marks.push_back({overall_mark(*pair.geomean_ratio)});
  }
}

std::vector<doc::ChangeChart> charts_by_pair(const Results& results, const Analysis& analysis) {
  std::vector<doc::ChangeChart> charts;
  for (const std::size_t index : analysis.shown) {
    const PairComparison& pair = analysis.pairs[index];
    auto& chart =
        charts.emplace_back(blank_chart(pair_subject(results, analysis.names, pair.pair), "benchmark"));
    for (const auto& [comparison, mark] : by_gain(results, analysis, pair)) {
      add_change_row(chart, metric_cell(results, analysis, comparison->metric), results, *comparison, mark);
    }
    add_overall_row(chart, "overall speed", pair);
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
