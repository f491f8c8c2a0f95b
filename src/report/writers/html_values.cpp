#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "report/analysis/figures.hpp"
#include "report/writers/html_parts.hpp"

namespace bootsift {
namespace {

/// One config's results for one metric, as a row of a chart.
struct Strip {
  std::vector<double> points;
  std::optional<double> value;
  /// The standard error.
  std::optional<double> error;
  std::string count;
};

Strip strip_of(const Results& results, std::size_t config, std::size_t metric) {
  Strip strip{.points = evidence_points(results, config, metric)};
  if (strip.points.empty()) {
    return strip;
  }
  const auto& boots = results.configs[config].samples.at(metric);
  const bool are_runs = boots.size() == 1 && boots[0].is_lone;
  const auto summary = are_runs && boots[0].summary ? boots[0].summary : summary_of(strip.points);
  strip.value = metric_value(results, config, metric).value;
  strip.error = summary ? std::optional(summary->standard_error) : std::nullopt;
  strip.count = counted(summary ? static_cast<std::size_t>(summary->runs) : 1, are_runs ? "run" : "boot");
  return strip;
}

/// Spans the results and not zero, so its ends are labelled.
class ValueAxis {
 public:
  explicit ValueAxis(const std::vector<Strip>& strips) {
    for (const auto& strip : strips) {
      std::ranges::for_each(strip.points, [&](double point) { include(point); });
      if (strip.value) {
        include(std::max(*strip.value - strip.error.value_or(0), std::min(0.0, *strip.value)));
        include(*strip.value + strip.error.value_or(0));
      }
    }
    // At least 4% of the value wide, so that a difference of nothing does not fill the chart.
    const double middle = low_ / 2 + high_ / 2;
    const double half = std::max({0.55 * (high_ - low_), 0.02 * std::abs(middle), 1e-9});
    low_ = low_ >= 0 ? std::max(0.0, middle - half) : middle - half;
    high_ = middle + half;
  }

  [[nodiscard]] std::string heading() const {
    return std::isfinite(high_ - low_)
               ? fmt::format(R"(<div class="axis"><span>{}</span><span>{}</span></div>)", value_cell(low_),
                             value_cell(high_))
               : "";
  }

  /// Dots are strokes of no length, which stay round however the drawing is stretched.
  [[nodiscard]] std::string drawing(const Strip& strip) const {
    std::string dots;
    std::set<std::pair<long, std::size_t>> drawn;
    for (std::size_t i = 0; i < strip.points.size(); ++i) {
      // Successive dots take different heights, so that equal values do not hide one another.
      constexpr std::array<std::size_t, 5> heights{5, 11, 7, 13, 9};
      const auto [spot, is_new] = drawn.emplace(place(strip.points[i]), heights.at(i % heights.size()));
      if (is_new) {
        dots += fmt::format("M{} {}h.1", spot->first, spot->second);
      }
    }
    std::string bar;
    if (strip.value) {
      const double error = strip.error.value_or(0);
      bar = fmt::format(R"(<path class="bar" d="M{} 1v16M{} 9H{}"/>)", place(*strip.value),
                        place(*strip.value - error), place(*strip.value + error));
    }
    return fmt::format(
        R"(<svg viewBox="0 0 1000 18" preserveAspectRatio="none"><path class="dots" d="{}"/>{}</svg>)", dots,
        bar);
  }

 private:
  void include(double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  [[nodiscard]] long place(double value) const {
    const double share = (value - low_) / (high_ - low_);
    return std::isfinite(share) ? std::lround(1000 * std::clamp(share, 0.0, 1.0)) : 0;
  }

  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

std::string strip_cells(const ValueAxis& axis, const Strip& strip) {
  return fmt::format(
      R"(<td class="strip">{}</td><td class="n">{}</td><td class="n soft">{}</td><td class="n soft">{}</td>)",
      axis.drawing(strip), value_cell(strip.value),
      strip.error ? fmt::format("&plusmn;{:.{}f}", *strip.error, decimals_for(100 * *strip.error)) : "",
      strip.count);
}

std::string strip_heading(std::string_view first, const ValueAxis& axis, std::string_view last) {
  return fmt::format(
      R"(<table class="values"><thead><tr><th>{}</th><th>{}</th><th class="n">value</th><th class="n">error</th><th class="n">N</th>{}</tr></thead>)",
      first, axis.heading(), last);
}

std::string scale_caption(const Metric& metric) {
  return html_text(metric.unit + (metric.unit.empty() ? "" : ", ")) +
         (metric.judged ? fmt::format("{} is better", spelling(metric.better)) : "shown without a verdict");
}

/// By config and metric.
using BaselineComparisons = std::map<std::pair<std::size_t, std::size_t>, const Comparison*>;

std::string metric_chart(const Results& results, const Analysis& analysis,
                         const BaselineComparisons& comparisons, std::size_t metric) {
  std::vector<Strip> strips;
  strips.reserve(results.configs.size());
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    strips.push_back(strip_of(results, config, metric));
  }
  const ValueAxis axis(strips);
  std::string html =
      fmt::format(R"(<figure id="m{}"{}><figcaption><b>{}</b> <span class="soft">{}</span></figcaption>{})",
                  metric, results.metrics[metric].judged ? "" : R"( class="beside")",
                  html_text(analysis.labels[metric]), scale_caption(results.metrics[metric]),
                  strip_heading("", axis, R"(<th class="n">change</th><th></th>)"));
  for (std::size_t config = 0; config < strips.size(); ++config) {
    if (strips[config].points.empty()) {
      continue;
    }
    const auto found = comparisons.find({config, metric});
    html += fmt::format(R"(<tr><td>{}</td>{}<td class="n">{}</td><td>{}</td></tr>)"
                        "\n",
                        html_text(results.configs[config].name), strip_cells(axis, strips[config]),
                        found == comparisons.end() ? "" : change_cell(*found->second),
                        found == comparisons.end() ? "" : html_verdict(results, *found->second));
  }
  return html + "</table></figure>\n";
}

/// Without a metric, the share of boots that failed.
Strip history_strip(const ReportInput& input, const TestedPoint& point) {
  if (input.bisect->metric) {
    return strip_of(input.results, point.config, *input.bisect->metric);
  }
  const int boots = std::max(point.boots, point.failures);
  if (boots == 0) {
    return {};
  }
  const double percent = 100.0 * point.failures / boots;
  return {{percent}, percent, std::nullopt, counted(boots, "boot")};
}

}  // namespace

std::string html_benchmarks(const Results& results, const Analysis& analysis) {
  const auto baseline = std::ranges::find_if(results.configs, has_samples);
  if (baseline == results.configs.end()) {
    return "";
  }
  BaselineComparisons comparisons;
  for (const auto& [pair, metrics, ratio] : analysis.pairs) {
    for (const auto& comparison : metrics) {
      if (&results.configs[pair.reference] == &*baseline) {
        comparisons[{pair.config, comparison.metric}] = &comparison;
      }
    }
  }
  std::string html = fmt::format(
      R"(<section id="benchmarks"><h2>Each benchmark</h2><p class="soft">A dot for each boot, or for each run where there was only one boot. )"
      "The cross is the value and its standard error. Changes are from {}.</p>",
      html_text(baseline->name));
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    html += metric_chart(results, analysis, comparisons, metric);
  }
  return html + "</section>\n";
}

std::string html_history(const ReportInput& input) {
  const BisectSummary& summary = *input.bisect;
  std::vector<Strip> strips(summary.points.size());
  std::ranges::transform(summary.points, strips.begin(),
                         [&](const TestedPoint& point) { return history_strip(input, point); });
  const ValueAxis axis(strips);
  const auto table = point_table(input);
  std::string html = fmt::format(
      R"(<section id="history"><h2>From the good end to the bad</h2><p class="soft">{}: {}. A dot for each boot.</p>{})",
      html_text(summary.signal),
      summary.metric ? scale_caption(input.results.metrics.at(*summary.metric))
                     : "percent of boots that failed",
      strip_heading("tested", axis, R"(<th class="n">place</th><th></th>)"));
  bool past_step = summary.culprits.empty();
  for (std::size_t i = 0; i < strips.size(); ++i) {
    const TestedPoint& point = summary.points[i];
    if (point.on_bad_side.value_or(false) && !past_step) {
      past_step = true;
      html += fmt::format(R"(<tr class="step"><td colspan="7">The step{}</td></tr>)",
                          summary.step ? ": " + percent_figure(summary.step->estimate) + "%" : "");
    }
    const bool is_culprit = is_among(summary.outcome, {BisectOutcome::found, BisectOutcome::likely}) &&
                            std::ranges::count(summary.culprits, point.name.label, &Named::label) > 0;
    html += fmt::format(R"(<tr{}><td>{}</td>{}<td class="n soft">{}</td><td>{}</td></tr>)"
                        "\n",
                        is_culprit ? R"( class="culprit")" : "", html_text(table[i + 1].front()),
                        strip_cells(axis, strips[i]), point.position,
                        is_culprit ? "culprit" : html_text(table[i + 1].back()));
  }
  return html + "</table></section>\n";
}

}  // namespace bootsift
