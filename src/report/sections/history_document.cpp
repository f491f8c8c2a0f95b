#include "report/sections/history_document.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/analysis/figures.hpp"
#include "report/analysis/wording.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

/// The newest first.
doc::Lines step_lines(const History& history) {
  constexpr std::size_t most_lines = 8;
  std::multimap<int, AnswerLine, std::greater<>> by_run;
  for (const auto& line : history.lines) {
    for (const auto& point : line.points) {
      if (const auto& step = point.step) {
        const bool is_same_kernel = step->from_kernel == point.kernel;
        by_run.emplace(
            point.run,
            AnswerLine{line.title(), fmt::format("stepped to {} at {} (run {}), {} its level {}",
                                                 verdict_name(step->verdict), point.kernel, point.run,
                                                 ratio_text(step->ratio),
                                                 is_same_kernel ? "before" : "at " + step->from_kernel)});
      }
    }
  }
  doc::Lines block;
  for (const auto& [run, line] : by_run) {
    if (block.lines.size() + 1 == most_lines && by_run.size() > most_lines) {
      block.lines.push_back(
          {.finding = fmt::format("{} earlier steps are marked below.", by_run.size() - block.lines.size())});
      break;
    }
    block.lines.push_back(line);
  }
  if (block.lines.empty()) {
    block.lines.push_back({.finding = history.lines.empty()
                                          ? "No run has compared a config with its baseline yet."
                                          : "No line is shown to have stepped."});
  }
  return block;
}

doc::Curve curve_of(const HistoryLine& line, std::size_t places) {
  doc::Curve curve{fmt::format("{} ({} is better)", line.title(), spelling(line.metric.better))};
  curve.values.resize(places);
  const HistoryPoint* before = nullptr;
  for (const auto& point : line.points) {
    curve.values[point.place] = std::exp(point.effect.change);
    if (point.step) {
      curve.ringed.insert(point.place);
    }
    if (before != nullptr && !before->is_comparable_with(point)) {
      curve.detached.insert(point.place);
    }
    before = &point;
  }
  return curve;
}

doc::Section line_charts(const History& history) {
  doc::CurveChart blank{
      .caption = "The ratio to each run's own baseline", .axis = "kernel", .is_of_ratios = true};
  for (const auto& [kernel, run] : history.places) {
    blank.steps.push_back(kernel);
  }
  doc::Section section{.id = "sweeps", .title = "Across kernels", .is_pictures = true};
  for (std::size_t index = 0; index < history.lines.size(); ++index) {
    if (index % doc::CurveChart::most_curves == 0) {
      section.blocks.emplace_back(blank);
    }
    std::get<doc::CurveChart>(section.blocks.back())
        .curves.push_back(curve_of(history.lines[index], history.places.size()));
  }
  section.blocks.emplace_back(
      doc::Paragraph{"A dot for each run of a kernel, with a ring where the line stepped. A line breaks "
                     "where the baseline changed.",
                     true});
  return section;
}

doc::Table line_table(const HistoryLine& line) {
  doc::Table table{.caption = fmt::format("{} ({})", line.title(), scale_caption(line.metric)),
                   .heading = {"kernel", "run", "baseline", "ratio", "95% interval", "step"},
                   .alignment = "lrlrrl"};
  for (const auto& point : line.points) {
    doc::Row row{{point.kernel, std::to_string(point.run), point.baseline_kernel,
                  change_cell(point.comparison), interval_cell(point.comparison),
                  point.step ? std::string(verdict_name(point.step->verdict)) : ""}};
    row.tones.resize(row.cells.size());
    row.tones.back() = point.step ? doc::tone_of(point.step->verdict) : doc::Tone::plain;
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace

doc::Document compose_history(const History& history) {
  doc::Document document{history.name,
                         fmt::format("The history of {}: {}", history.name, counted(history.runs, "run"))};
  document.sections.push_back({.id = "answer", .blocks = {step_lines(history)}});
  if (history.lines.empty()) {
    return document;
  }
  document.sections.push_back(line_charts(history));
  doc::Section details{"changes", "Details: each line"};
  std::ranges::transform(history.lines, std::back_inserter(details.blocks), line_table);
  details.blocks.emplace_back(
      doc::Paragraph{"A ratio is a config's value over that of its own run's baseline, so the machine's "
                     "drift cancels. A step is a "
                     "change from the point before, and allows for the number of points."});
  document.sections.push_back(std::move(details));
  return document;
}

}  // namespace bootsift
