#include "report/sections/document.hpp"

#include "report/analysis/figures.hpp"

namespace bootsift {

doc::Tone doc::tone_of(std::optional<Verdict> verdict) {
  if (!verdict) {
    return Tone::plain;
  }
  switch (*verdict) {
    case Verdict::better:
      return Tone::better;
    case Verdict::worse:
      return Tone::worse;
    case Verdict::same:
      return Tone::same;
    case Verdict::inconclusive:
      break;
  }
  return Tone::inconclusive;
}

doc::Table doc::table_of(const CurveChart& chart) {
  Table table{.caption = chart.caption,
              .heading = {chart.axis},
              .alignment = "l" + std::string(chart.steps.size(), 'r')};
  table.heading.insert(table.heading.end(), chart.steps.begin(), chart.steps.end());
  for (const auto& curve : chart.curves) {
    Strings& cells = table.rows.emplace_back(Row{{curve.name}}).cells;
    std::ranges::transform(curve.values, std::back_inserter(cells), value_cell);
  }
  return table;
}

}  // namespace bootsift
