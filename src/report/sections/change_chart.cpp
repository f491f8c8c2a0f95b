#include "report/sections/change_chart.hpp"

#include <cmath>

#include "report/analysis/figures.hpp"
#include "report/analysis/wording.hpp"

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

}  // namespace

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

doc::ChangeChart pair_chart(const std::string& caption, const Results& results, const Analysis& analysis,
                            const PairComparison& pair) {
  doc::ChangeChart chart = blank_chart(caption, "benchmark");
  for (const auto& [comparison, mark] : by_gain(results, analysis, pair)) {
    add_change_row(chart, metric_cell(results, analysis, comparison->metric), results, *comparison, mark);
  }
  add_overall_row(chart, "overall speed", pair);
  return chart;
}

}  // namespace bootsift
