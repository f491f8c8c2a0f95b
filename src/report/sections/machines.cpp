#include <fmt/format.h>

#include "report/analysis/figures.hpp"
#include "report/analysis/fleet_answer.hpp"
#include "report/analysis/wording.hpp"
#include "report/sections/change_chart.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {

doc::Section combined_section(const Results& results, const Analysis& analysis) {
  const Fleet& fleet = analysis.fleet.value();
  const doc::GainScale scale = gain_scale(results, analysis);
  doc::Section section{"combined", "Details: machines that are alike, combined"};
  for (const auto& combined : fleet.combined) {
    doc::ChangeChart chart =
        pair_chart(combined_subject(fleet, combined), results, analysis, combined.change);
    chart.scale = scale;
    section.blocks.emplace_back(std::move(chart));
    doc::Table dissents{.heading = {"disagrees", "in", "change there", "on most"}, .alignment = "llrr"};
    for (const auto& [machine, metric, ratio, usual_ratio] : combined.dissents) {
      dissents.rows.push_back(
          {{machine, analysis.labels[metric], ratio_text(ratio), ratio_text(usual_ratio)}});
    }
    if (!dissents.rows.empty()) {
      section.blocks.emplace_back(std::move(dissents));
    }
  }
  if (!section.blocks.empty()) {
    section.blocks.emplace_back(
        doc::Paragraph{"Each machine counts once, and the interval allows for the spread between them. So it "
                       "speaks for other "
                       "machines of this kind, and is wide if there are few."});
  }
  return section;
}

doc::Section each_machine_section(const Results& results, const Analysis& analysis) {
  constexpr std::size_t most_open_rows = 200;
  const Fleet& fleet = analysis.fleet.value();
  std::vector<doc::ChangeChart> charts;
  std::map<std::pair<std::string, std::size_t>, std::size_t> places;
  std::size_t rows = 0;
  for (const std::size_t index : analysis.shown) {
    const PairComparison& pair = analysis.pairs[index];
    for (const auto& comparison : pair.metrics) {
      const auto [place, is_new] =
          places.try_emplace({fleet.subjects[index], comparison.metric}, charts.size());
      if (is_new) {
        charts.push_back(blank_chart(
            fleet.subjects[index] + ": " + metric_cell(results, analysis, comparison.metric), "machine"));
      }
      add_change_row(charts[place->second], fleet.run_with(pair.pair.config).label, results, comparison,
                     mark_of(results, analysis, comparison));
      ++rows;
    }
  }
  const doc::GainScale scale = gain_scale(results, analysis);
  doc::Section section{"changes", "Details: each machine"};
  for (auto& chart : charts) {
    chart.scale = scale;
    chart.table.is_folded = rows > most_open_rows;
    section.blocks.emplace_back(std::move(chart));
  }
  if (!section.blocks.empty()) {
    section.blocks.emplace_back(doc::Paragraph{
        verdict_key(analysis) + " Among many machines, one needs more evidence than in its own report."});
  }
  return section;
}

doc::Section machines_section(const Fleet& fleet) {
  constexpr std::size_t most_open_rows = 60;
  doc::Table table{.caption = counted(fleet.runs.size(), "run"),
                   .heading = {"machine", "hardware", "baseline's kernel", "boots", "state"},
                   .alignment = "lllrl",
                   .is_folded = fleet.runs.size() > most_open_rows};
  for (const auto& run : fleet.runs) {
    table.rows.push_back({{run.label, run.machine.hardware.empty() ? "unknown" : run.machine.hardware,
                           run.kernel, std::to_string(run.boots), spelling(run.state)}});
  }
  return {"machines", "Details: the machines", {table}};
}

}  // namespace bootsift
