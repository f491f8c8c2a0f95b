#include "report/sections/compose.hpp"

#include <fmt/format.h>

#include "report/analysis/figures.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

doc::Lines alarm_lines(const Analysis& analysis) {
  constexpr std::size_t most_lines = 4;
  constexpr std::size_t most_named = 3;
  doc::Lines block{doc::Lines::Kind::alarms};
  for (const auto& alarm : analysis.alarms) {
    if (block.lines.size() + 1 == most_lines && analysis.alarms.size() > most_lines) {
      block.lines.push_back(
          {"In the kernel's log",
           fmt::format("{} more, under Details", analysis.alarms.size() - block.lines.size())});
      break;
    }
    Strings names;
    for (const std::size_t config : alarm.configs) {
      names.push_back(analysis.names[config]);
    }
    block.lines.push_back(
        {"In the kernel's log under " + join(first_few(names, most_named), ", "), alarm.text});
  }
  return block;
}

doc::Section opening_section(const ReportInput& input, const Analysis& analysis) {
  using Kind = doc::Lines::Kind;
  doc::Lines failures{Kind::failures};
  for (const auto& failure : analysis.failures) {
    failures.lines.push_back({.finding = failure});
  }
  doc::Section section{"answer"};
  for (const auto& block :
       {alarm_lines(analysis), doc::Lines{input.bisect ? Kind::bisection : Kind::answer, analysis.answer},
        failures}) {
    if (!block.lines.empty()) {
      section.blocks.emplace_back(block);
    }
  }
  return section;
}

doc::Section caveats_section(const ReportInput& input, const Analysis& analysis) {
  doc::Section section{"caveats", "What weakens this"};
  if (const auto state = state_sentence(input)) {
    section.blocks.emplace_back(doc::Paragraph{*state});
  }
  if (const auto reason = why_provisional(analysis); reason && !input.bisect) {
    section.blocks.emplace_back(doc::Paragraph{"Verdicts marked * are provisional: " + *reason});
  }
  for (const auto& allowance : analysis.allowances) {
    section.blocks.emplace_back(doc::Paragraph{allowance});
  }
  if (!analysis.warnings.empty()) {
    section.blocks.emplace_back(doc::Warnings{analysis.warnings});
  }
  return section;
}

doc::Section verbatim_section(const std::string& title, doc::Verbatim::Kind kind, const std::string& text) {
  doc::Section section{.title = title};
  if (!text.empty()) {
    section.blocks.emplace_back(doc::Verbatim{kind, text});
  }
  return section;
}

doc::Section kernel_log_section(const Results& results, const Analysis& analysis) {
  constexpr std::size_t most_named = 4;
  std::map<std::string, std::pair<std::string, Strings>> alarms;
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    for (const auto& [signature, text] : results.configs[config].alarms) {
      alarms.try_emplace(signature, text, Strings{}).first->second.second.push_back(analysis.names[config]);
    }
  }
  doc::Table table{.heading = {"logged", "under"}, .alignment = "ll"};
  for (const auto& [signature, alarm] : alarms) {
    table.rows.push_back({{alarm.first, join(first_few(alarm.second, most_named), ", ")}});
  }
  return {"log", "Details: the kernel's log",
          table.rows.empty() ? std::vector<doc::Block>{} : std::vector<doc::Block>{table}};
}

}  // namespace

std::string scale_caption(const Metric& metric) {
  return metric.unit + (metric.unit.empty() ? "" : ", ") +
         (metric.judged ? fmt::format("{} is better", spelling(metric.better)) : "shown without a verdict");
}

doc::Document compose(const ReportInput& input, const Analysis& analysis) {
  using Kind = doc::Verbatim::Kind;
  const Results& results = input.results;
  doc::Document document{input.name, run_line(input)};
  const auto add = [&](doc::Section section) {
    if (!section.blocks.empty()) {
      document.sections.push_back(std::move(section));
    }
  };
  add(opening_section(input, analysis));
  add(caveats_section(input, analysis));
  if (analysis.fleet) {
    add(combined_section(results, analysis));
    add(each_machine_section(results, analysis));
    add(machines_section(*analysis.fleet));
    return document;
  }
  if (input.bisect) {
    add(history_section(input));
    add(why_section(input, analysis));
  } else {
    add(overview_section(results, analysis));
    add(mitigations_section(results, analysis));
    add(sweeps_section(results, analysis));
    add(why_section(input, analysis));
    add(grid_section(results, analysis));
    add(changes_section(results, analysis));
    add(benchmarks_section(results, analysis));
    add(configs_section(input));
  }
  add(kernel_log_section(results, analysis));
  for (const auto& config : results.configs) {
    add(verbatim_section("Last words of " + config.name, Kind::log, config.last_words));
  }
  add(system_section(input, analysis));
  if (input.bisect) {
    add(verbatim_section("For a regression report", Kind::mail, join(regression_mail(*input.bisect), "\n")));
    add(verbatim_section("For git bisect replay", Kind::script, replay_log(*input.bisect)));
  }
  return document;
}

}  // namespace bootsift
