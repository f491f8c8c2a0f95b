#include <fmt/format.h>

#include <algorithm>

#include "report/analysis/figures.hpp"
#include "report/analysis/matrix_effects.hpp"
#include "report/writers/html_parts.hpp"

namespace bootsift {
namespace {

std::string or_default(const std::string& flags) { return flags.empty() ? "default" : flags; }

std::string grid_cell(const Results& results, const Analysis& analysis, std::size_t config) {
  const auto baseline =
      static_cast<std::size_t>(std::ranges::find_if(results.configs, has_samples) - results.configs.begin());
  const auto pair = std::ranges::find(analysis.pairs, ConfigPair{baseline, config}, &PairComparison::pair);
  if (pair == analysis.pairs.end() || !pair->geomean_ratio) {
    return fmt::format(R"(<td class="soft">{}</td>)",
                       config == baseline ? "baseline" : spelling(results.configs[config].status));
  }
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(pair->metrics, std::optional(verdict), &Comparison::verdict);
  };
  const auto worse = count(Verdict::worse);
  const auto better = count(Verdict::better);
  // A cell is coloured only if some verdict bears out its overall direction.
  const bool is_slower = *pair->geomean_ratio < 1;
  std::string_view kind;
  if (is_slower && worse > 0) {
    kind = "worse";
  } else if (!is_slower && better > 0) {
    kind = "better";
  }
  return fmt::format(
      R"(<td class="{}"><a href="#p{}">{}</a><br><small>{}</small></td>)", kind,
      pair - analysis.pairs.begin(), speed_change(*pair->geomean_ratio),
      worse + better == 0 ? "no change shown" : fmt::format("{} worse, {} better", worse, better));
}

}  // namespace

std::string html_matrix(const Results& results, const Analysis& analysis) {
  const MatrixGrid grid = matrix_grid(results);
  if (grid.kernels.empty() || analysis.pairs.empty()) {
    return "";
  }
  std::string html =
      R"(<section id="matrix"><h2>Kernels and flags</h2><p class="soft">Overall, against the baseline.</p><div class="wide"><table class="grid"><tr><th>flags</th>)";
  for (const auto& kernel : grid.kernels) {
    html += "<th>" + html_text(kernel) + "</th>";
  }
  for (std::size_t row = 0; row < grid.flags.size(); ++row) {
    html += "</tr>\n<tr><th>" + html_text(or_default(grid.flags[row])) + "</th>";
    for (const auto config : grid.cells[row]) {
      html += config ? grid_cell(results, analysis, *config) : "<td></td>";
    }
  }
  html += "</tr></table></div>";
  std::vector<Strings> rows{{"axis", "change"}};
  rows[0].insert(rows[0].end(), grid.kernels.begin(), grid.kernels.end());
  for (const auto& effect : grid.effects) {
    rows.push_back({effect.axis, or_default(effect.from) + " \u2192 " + or_default(effect.to)});
    for (const auto& ratio : effect.ratios) {
      rows.back().push_back(ratio ? speed_change(*ratio) : "-");
    }
  }
  if (!grid.effects.empty()) {
    html +=
        R"(<h3>The effect of each axis</h3><p class="soft">Overall, and averaged over the other axes. These figures have no test of their own.</p><div class="wide">)" +
        html_table(rows, "ll" + std::string(grid.kernels.size(), 'r')) + "</div>";
  }
  return html + "</section>\n";
}

}  // namespace bootsift
