#include "report/writers/history_formats.hpp"

#include <cmath>

#include "report/sections/history_document.hpp"
#include "report/writers/drawing.hpp"
#include "report/writers/json_parts.hpp"

namespace bootsift {
namespace {

ReportJson history_point_json(const HistoryPoint& point) {
  const auto& interval = point.comparison.interval;
  ReportJson entry{
      {"run", point.run},
      {"started", unix_time_or_null(point.started)},
      {"kernel", point.kernel},
      {"baseline_kernel", point.baseline_kernel},
      {"ratio", std::exp(point.effect.change)},
      {"interval", interval ? ReportJson{1 + interval->low / 100, 1 + interval->high / 100} : ReportJson()},
      {"verdict", verdict_name(point.comparison.verdict.value())},
      {"step", nullptr}};
  if (const auto& step = point.step) {
    entry["step"] = {
        {"verdict", verdict_name(step->verdict)}, {"ratio", step->ratio}, {"from_kernel", step->from_kernel}};
  }
  return entry;
}

}  // namespace

std::string text_history(const History& history) { return as_text(compose_history(history)); }
std::string html_history(const History& history) { return as_html(compose_history(history)); }
std::string markdown_history(const History& history) { return as_markdown(compose_history(history)); }

std::string json_history(const History& history) {
  ReportJson document{{"format", json_report_format},
                      {"name", history.name},
                      {"runs", history.runs},
                      {"lines", ReportJson::array()}};
  for (const auto& line : history.lines) {
    ReportJson& entry = document["lines"].emplace_back(metric_json(line.metric));
    entry.update({{"flags", line.settings},
                  {"baseline_flags", line.baseline_settings},
                  {"points", ReportJson::array()}});
    std::ranges::transform(line.points, std::back_inserter(entry["points"]), history_point_json);
  }
  return json_text(document);
}

}  // namespace bootsift
