#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/analysis/figures.hpp"
#include "report/writers/html_parts.hpp"

namespace bootsift {
namespace {

/// The logarithm of a change, turned so that worse is negative. Half the speed and twice the time are then
/// alike.
double gain_of(const Metric& metric, double percent) {
  const double change = std::log1p(std::max(percent, -99.999) / 100);
  return metric.better == Better::higher ? change : -change;
}

double round_reach(double gain) {
  for (const double factor : {1.05, 1.1, 1.2, 1.3, 1.5, 2., 3., 5., 10., 20., 50.}) {
    if (std::log(factor) >= gain) {
      return std::log(factor);
    }
  }
  return std::log(10) * std::ceil(gain / std::log(10));
}

/// One scale for every pair.
class GainAxis {
 public:
  GainAxis(const Results& results, const Analysis& analysis)
      : margin_(std::log1p(analysis.design.margin_percent / 100)) {
    double worst = margin_;
    double best = margin_;
    for (const auto& pair : analysis.pairs) {
      for (const auto& comparison : pair.metrics) {
        // A fall to zero has no end on this scale.
        const bool has_ratio = comparison.verdict && comparison.reference.level && comparison.config.level;
        const double gain =
            has_ratio ? gain_of(results.metrics[comparison.metric], comparison.change_percent.value_or(0))
                      : 0;
        worst = std::max(worst, -gain);
        best = std::max(best, gain);
      }
    }
    // Wide intervals run off the ends, so that they cannot squeeze the changes themselves.
    left_ = round_reach(std::max(1.1 * worst, best / 3));
    right_ = round_reach(std::max(1.1 * best, worst / 3));
  }

  /// In percent of the width.
  [[nodiscard]] double place(double gain) const {
    return std::clamp(100 * (gain + left_) / (left_ + right_), 0.0, 100.0);
  }

  [[nodiscard]] std::string style() const {
    return fmt::format("--low:{:.2f}%;--zero:{:.2f}%;--high:{:.2f}%", place(-margin_), place(0),
                       place(margin_));
  }

  [[nodiscard]] std::string heading() const {
    return fmt::format(
        R"(<div class="axis"><span>&larr; {:g}&times; worse</span><span>{:g}&times; better &rarr;</span></div>)",
        std::exp(left_), std::exp(right_));
  }

 private:
  double margin_;
  double left_ = 1;
  double right_ = 1;
};

std::string change_row(const Results& results, const Analysis& analysis, const GainAxis& axis,
                       const Comparison& comparison) {
  const Metric& metric = results.metrics[comparison.metric];
  const auto place = [&](double percent) { return axis.place(gain_of(metric, percent)); };
  std::string marks;
  if (comparison.interval) {
    marks += fmt::format(R"(<line x1="{:.1f}%" x2="{:.1f}%" y1="9" y2="9"/>)",
                         place(comparison.interval->low), place(comparison.interval->high));
  }
  if (comparison.change_percent) {
    marks += fmt::format(R"(<circle cx="{:.1f}%" cy="9" r="4"/>)", place(*comparison.change_percent));
  }
  return fmt::format(
      R"(<tr><td><a href="#m{}">{}</a></td><td class="plot"><svg class="{}">{}</svg></td><td class="n">{}</td><td class="n soft">{}</td><td>{}</td></tr>)"
      "\n",
      comparison.metric, html_text(metric_cell(results, analysis, comparison.metric)),
      comparison.verdict ? verdict_name(*comparison.verdict) : "", marks, change_cell(comparison),
      interval_cell(comparison), html_verdict(results, comparison));
}

std::string changes_table(const Results& results, const Analysis& analysis, const GainAxis& axis,
                          const PairComparison& pair) {
  std::vector<std::pair<double, const Comparison*>> sorted;
  for (const auto& comparison : pair.metrics) {
    if (const Metric& metric = results.metrics[comparison.metric]; metric.judged) {
      sorted.emplace_back(comparison.change_percent ? gain_of(metric, *comparison.change_percent) : HUGE_VAL,
                          &comparison);
    }
  }
  std::ranges::sort(sorted);
  std::string html = fmt::format(
      R"(<table class="changes"><thead><tr><th>benchmark</th><th>{}</th><th class="n">change</th><th class="n">95% interval</th><th>verdict</th></tr></thead>)",
      axis.heading());
  if (pair.geomean_ratio) {
    html += fmt::format(
        R"(<tr class="overall"><td>Geometric mean</td><td class="plot"><svg><svg x="{:.1f}%"><path d="M0 2l7 7-7 7-7-7z"/></svg></svg></td><td class="n">{:.3f}</td><td colspan="2">{}</td></tr>)",
        axis.place(std::log(*pair.geomean_ratio)), *pair.geomean_ratio, speed_change(*pair.geomean_ratio));
  }
  for (const auto& [gain, comparison] : sorted) {
    html += change_row(results, analysis, axis, *comparison);
  }
  return html + "</table>";
}

}  // namespace

std::string html_changes(const Results& results, const Analysis& analysis) {
  constexpr std::size_t most_open_rows = 400;
  if (analysis.pairs.empty()) {
    return "";
  }
  const GainAxis axis(results, analysis);
  std::string html = fmt::format(
      R"(<section id="changes" style="{}"><h2>All changes</h2><p class="soft">Worse is always to the left. The shaded band is the {:g}% margin. )"
      "The geometric mean has no test of its own.</p>",
      axis.style(), analysis.design.margin_percent);
  const bool all_open =
      analysis.pairs.size() == 1 || analysis.pairs.size() * results.metrics.size() <= most_open_rows;
  for (std::size_t i = 0; i < analysis.pairs.size(); ++i) {
    const PairComparison& pair = analysis.pairs[i];
    html += fmt::format(R"(<details id="p{}"{}><summary>{}</summary>{}</details>)"
                        "\n",
                        i, all_open ? " open" : "",
                        html_text(all_open ? pair_title(results, pair.pair) : analysis.answer.at(i).text()),
                        changes_table(results, analysis, axis, pair));
  }
  return html + R"(<p class="soft">)" + html_text(verdict_key(analysis)) + "</p></section>\n";
}

}  // namespace bootsift
