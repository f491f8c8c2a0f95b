#include <fmt/format.h>

#include "report/analysis/figures.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

struct StripRow {
  doc::Strip strip;
  std::string count;

  [[nodiscard]] std::string error_cell() const {
    const auto& error = strip.standard_error;
    return error ? "\u00b1" + (*error < 1e6 ? fmt::format("{:.{}f}", *error, decimals_for(100 * *error))
                                            : fmt::format("{:.1e}", *error))
                 : "";
  }
};

StripRow strip_of(const Results& results, std::size_t config, std::size_t metric) {
  StripRow row{{evidence_points(results, config, metric)}};
  if (row.strip.points.empty()) {
    return row;
  }
  const auto& boots = results.configs[config].samples.at(metric);
  const bool are_runs = boots.size() == 1 && boots[0].is_lone;
  const auto summary = are_runs && boots[0].summary ? boots[0].summary : summary_of(row.strip.points);
  row.strip.value = metric_value(results, config, metric).value;
  row.strip.standard_error = summary ? std::optional(summary->standard_error) : std::nullopt;
  row.count = counted(summary ? static_cast<std::size_t>(summary->runs) : 1, are_runs ? "run" : "boot");
  return row;
}

/// Without a metric, the percent of boots that failed.
doc::Strip history_strip(const ReportInput& input, const TestedPoint& point) {
  if (input.bisect->metric) {
    return strip_of(input.results, point.config, *input.bisect->metric).strip;
  }
  const int boots = std::max(point.boots, point.failures);
  if (boots == 0) {
    return {};
  }
  const double percent = 100.0 * point.failures / boots;
  return {{percent}, percent};
}

doc::Row history_row(const ReportInput& input, const TestedPoint& point) {
  const BisectSummary& summary = input.bisect.value();
  std::string side = spelling(point.status);
  if (point.on_bad_side.has_value() && !summary.culprits.empty()) {
    side = *point.on_bad_side ? "bad" : "good";
  }
  const bool is_culprit = is_among(summary.outcome, {BisectOutcome::found, BisectOutcome::likely}) &&
                          std::ranges::count(summary.culprits, point.name.label, &Named::label) > 0;
  return {.cells = {trim(input.results.configs.at(point.config).name + " " + point.name.subject),
                    std::to_string(point.boots),
                    summary.metric ? value_cell(point.value) : std::to_string(point.failures),
                    is_culprit ? "culprit" : side},
          .tone = is_culprit ? doc::Tone::culprit : doc::Tone::plain};
}

/// A metric may carry the swept value in its name, as pgbench's "tpc-b-x8" does.
std::string name_along(const std::string& metric, const SweepPoint& point) {
  const std::string ending = "-x" + point.value;
  return metric.ends_with(ending) ? metric.substr(0, metric.size() - point.value.size()) + "N" : metric;
}

struct SweptMetric {
  std::string family;
  std::string name;
  std::string param;
  Strings steps;
  /// For each step, an index into Results::metrics.
  std::vector<std::size_t> metrics;
};

std::vector<SweptMetric> swept_metrics(const Results& results) {
  std::vector<SweptMetric> swept;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  std::multimap<std::size_t, std::size_t> in_order;
  for (std::size_t index = 0; index < results.metrics.size(); ++index) {
    const Metric& metric = results.metrics[index];
    if (const auto point = results.sweeps.find(metric.benchmark);
        point != results.sweeps.end() && metric.judged) {
      in_order.emplace(point->second.place, index);
    }
  }
  for (const auto& [place, index] : in_order) {
    const SweepPoint& point = results.sweeps.at(results.metrics[index].benchmark);
    const std::string name = name_along(results.metrics[index].name, point);
    const auto [found, is_new] = places.try_emplace({point.family, name}, swept.size());
    if (is_new) {
      swept.push_back({point.family, name, point.param});
    }
    SweptMetric& curve = swept[found->second];
    if (curve.metrics.empty() || results.metrics[curve.metrics[0]].unit == results.metrics[index].unit) {
      curve.steps.push_back(point.value);
      curve.metrics.push_back(index);
    }
  }
  return swept;
}

}  // namespace

doc::Section benchmarks_section(const Results& results, const Analysis& analysis) {
  doc::Section section{.id = "benchmarks", .title = "Details: each boot", .is_pictures = true};
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    doc::StripChart chart{
        {.caption = fmt::format("{} ({})", analysis.labels[metric], scale_caption(results.metrics[metric])),
         .heading = {"", "value", "error", "N"},
         .alignment = "lrrr"}};
    for (std::size_t config = 0; config < results.configs.size(); ++config) {
      if (StripRow row = strip_of(results, config, metric); row.strip.value) {
        chart.table.rows.push_back(
            {{analysis.names[config], value_cell(row.strip.value), row.error_cell(), row.count}});
        chart.strips.push_back(std::move(row.strip));
      }
    }
    if (!chart.strips.empty()) {
      section.blocks.emplace_back(std::move(chart));
    }
  }
  if (!section.blocks.empty()) {
    section.blocks.emplace_back(
        doc::Paragraph{"A dot for each boot, or for each run where there was only one boot. The cross is the "
                       "value and its standard error.",
                       true});
  }
  return section;
}

doc::Section history_section(const ReportInput& input) {
  const BisectSummary& summary = input.bisect.value();
  const std::string scale =
      summary.metric ? scale_caption(input.results.metrics.at(*summary.metric)) : "boots that failed";
  doc::StripChart chart{{.caption = fmt::format("{} ({})", summary.signal, scale),
                         .heading = {"tested", "boots", summary.metric ? "value" : "failed", "result"},
                         .alignment = "lrrl"}};
  for (const auto& point : summary.points) {
    chart.table.rows.push_back(history_row(input, point));
    chart.strips.push_back(history_strip(input, point));
  }
  return {"history", "From the good end to the bad", {chart, doc::Paragraph{"A dot for each boot.", true}}};
}

doc::Section sweeps_section(const Results& results, const Analysis& analysis) {
  doc::Section section{"sweeps", "Sweeps"};
  for (const auto& swept : swept_metrics(results)) {
    // Beside its "-xN", such a benchmark repeats one figure for a single client, which is no curve.
    const bool is_constant = swept.name.ends_with("-x1");
    if (swept.steps.size() < 2 || is_constant) {
      continue;
    }
    const doc::CurveChart blank{.caption = fmt::format("{}.{} ({})", swept.family, swept.name,
                                                       scale_caption(results.metrics[swept.metrics[0]])),
                                .axis = swept.param,
                                .steps = swept.steps};
    doc::CurveChart chart = blank;
    for (std::size_t config = 0; config < results.configs.size(); ++config) {
      if (!has_samples(results.configs[config])) {
        continue;
      }
      if (chart.curves.size() == doc::CurveChart::most_curves) {
        // The baseline is in every chart.
        const doc::Curve baseline = chart.curves.front();
        section.blocks.emplace_back(std::exchange(chart, blank));
        chart.curves = {baseline};
      }
      doc::Curve& curve = chart.curves.emplace_back(doc::Curve{analysis.names[config]});
      for (const std::size_t metric : swept.metrics) {
        curve.values.push_back(metric_value(results, config, metric).value);
      }
    }
    section.blocks.emplace_back(std::move(chart));
  }
  return section;
}

}  // namespace bootsift
