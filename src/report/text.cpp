#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/analysis.hpp"
#include "report/fact_groups.hpp"
#include "report/page.hpp"
#include "report/report.hpp"

namespace bootsift {
namespace {

std::string value_cell(std::optional<double> value) {
  if (!value) {
    return "-";
  }
  const double size = std::abs(*value);
  if (size >= 1e8 || size < 1e-3) {
    return fmt::format("{:.4g}", *value);
  }
  // Four significant digits, or all the whole ones. The factor keeps 999.99 from becoming "1000.0".
  const int decimals = 3 - static_cast<int>(std::floor(std::log10(size * 1.00005)));
  return fmt::format("{:.{}f}", *value, std::max(0, decimals));
}

std::string percent_figure(double percent) {
  if (std::abs(percent) < 0.05) {
    return "0.0";
  }
  return percent < 1e4 ? fmt::format("{:+.1f}", percent) : fmt::format("{:+.1e}", percent);
}

std::string metric_cell(const Results& results, std::size_t metric) {
  const std::string& unit = results.metrics[metric].unit;
  return metric_label(results, metric) + (unit.empty() ? "" : " (" + unit + ")");
}

Strings comparison_row(const Results& results, const Comparison& comparison) {
  const std::string no_interval = comparison.verdict ? "-" : "";
  const auto& interval = comparison.interval;
  return {metric_cell(results, comparison.metric),
          value_cell(comparison.reference.value),
          value_cell(comparison.config.value),
          comparison.change_percent ? percent_figure(*comparison.change_percent) + "%" : "-",
          interval ? percent_figure(interval->low) + " to " + percent_figure(interval->high) : no_interval,
          comparison.verdict
              ? fmt::format("{}{}", verdict_name(*comparison.verdict), comparison.provisional ? "*" : "")
              : ""};
}

/// If any line is too long, every finding goes below its subject, so that none breaks in mid-phrase.
void write_answer(Page& page, const Analysis& analysis) {
  const bool fits =
      std::ranges::all_of(analysis.answer, [](const auto& line) { return line.size() <= Page::width; });
  for (const std::string_view line : analysis.answer) {
    const auto colon = line.rfind(": ");
    if (fits || colon == std::string_view::npos) {
      page.paragraph(line, "", 2);
    } else {
      page.paragraph(line.substr(0, colon + 1));
      page.paragraph(line.substr(colon + 2), "  ", 2);
    }
  }
}

void write_caveats(Page& page, const ReportInput& input, const Analysis& analysis) {
  page.gap();
  if (input.state != "done" || !input.reason.empty()) {
    const std::string verb = is_one_of(input.state, {"failed", "aborted"}) ? "" : "is ";
    page.paragraph(fmt::format("The run {}{}{}", input.state == "aborted" ? "was " : verb, input.state,
                               input.reason.empty() ? "." : ": " + input.reason));
  }
  for (const auto& warning : analysis.warnings) {
    page.paragraph(warning, "Warning: ", 2);
  }
}

void write_comparisons(Page& page, const Results& results, const Analysis& analysis) {
  const std::string interval = fmt::format("{:g}% interval", 100 * (1 - analysis.design.alpha));
  bool provisional = false;
  for (const auto& pair : analysis.pairs) {
    page.gap();
    page.paragraph(fmt::format("From {} to {}", results.configs[pair.pair.reference].name,
                               results.configs[pair.pair.config].name));
    std::vector<Strings> rows{{"benchmark", "from", "to", "change", interval, "verdict"}};
    for (const auto& comparison : pair.metrics) {
      rows.push_back(comparison_row(results, comparison));
      provisional = provisional || comparison.provisional;
    }
    page.table(rows, "lrrrrl");
  }
  page.gap();
  if (provisional) {
    page.paragraph(fmt::format("* Provisional: fewer than {} boots a side.", boots_for_a_firm_verdict));
  }
  page.paragraph(fmt::format(
      "Each boot counts once. \"same\" is shown to be within {:g}%; \"inconclusive\" is shown neither to "
      "differ nor to be the same. Verdicts allow for the number of comparisons, and intervals do not.",
      analysis.design.margin_percent));
}

/// For when there is nothing to compare them with.
void write_lone_values(Page& page, const Results& results) {
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    if (!has_samples(results.configs[config])) {
      continue;
    }
    std::vector<Strings> rows{{"benchmark", "value"}};
    for (const auto& entry : results.configs[config].samples) {
      rows.push_back(
          {metric_cell(results, entry.first), value_cell(metric_value(results, config, entry.first).value)});
    }
    page.gap();
    page.paragraph(results.configs[config].name);
    page.table(rows, "lr");
  }
}

std::string run_line(const ReportInput& input) {
  Strings parts{input.state, counted(input.boots, "boot")};
  if (!input.method.empty()) {
    parts.push_back("loader " + input.method);
  }
  if (input.started) {
    parts.push_back("started " + format_time(*input.started));
  }
  if (input.started && input.ended && *input.ended >= *input.started) {
    parts.push_back("took " + format_duration(*input.ended - *input.started));
  }
  const std::string title = input.run ? fmt::format("{} ({})", *input.run, input.name) : input.name;
  return fmt::format("Run {}: {}", title, join(parts, ", "));
}

std::string pti_cell(std::optional<bool> pti) {
  if (!pti) {
    return "unknown";
  }
  return *pti ? "verified on" : "verified off";
}

void write_configs(Page& page, const ReportInput& input) {
  page.gap();
  page.paragraph(run_line(input), "", 2);
  std::vector<Strings> rows{{"config", "boots", "PTI", "status"}};
  for (const auto& config : input.results.configs) {
    const std::string booted = trim(config.kernel + " " + config.flags);
    rows.push_back({config.name == booted ? booted : fmt::format("{} ({})", config.name, booted),
                    std::to_string(config.boots), pti_cell(config.pti),
                    std::string(status_name(config.status))});
  }
  if (rows.size() > 1) {
    page.table(rows, "lrll");
  }
}

void write_last_words(Page& page, const ReportInput& input) {
  for (const auto& config : input.results.configs) {
    if (!config.last_words.empty()) {
      page.gap();
      page.paragraph("Last words of " + config.name);
      for (const auto& line : split(config.last_words, "\r\n")) {
        page.paragraph(line, "  | ", 6);
      }
    }
  }
}

std::vector<Strings> fact_rows(const Facts& facts) {
  std::vector<Strings> rows;
  Strings unknown;
  Strings unaffected;
  for (const auto& [name, value] : facts.system) {
    value == "unknown" ? unknown.push_back(name) : rows.push_back({name, value});
  }
  for (const auto& [name, value] : facts.vulnerabilities) {
    value == "Not affected" ? unaffected.push_back(name) : rows.push_back({name, value});
  }
  if (!unaffected.empty()) {
    rows.push_back({"not affected by", join(unaffected, ", ")});
  }
  if (!unknown.empty()) {
    rows.push_back({"unknown", join(unknown, ", ")});
  }
  return rows;
}

void write_system(Page& page, const Results& results) {
  for (const auto& group : group_facts(results)) {
    page.gap();
    page.paragraph(group.owner.empty() ? "System" : "System under " + group.owner);
    page.table(fact_rows(group.facts), "ll");
  }
}

void write_points(Page& page, const ReportInput& input) {
  const BisectSummary& summary = *input.bisect;
  std::vector<Strings> rows{
      {"tested", "boots", summary.metric ? trim("value " + summary.unit) : "failed", "result"}};
  for (const auto& point : summary.points) {
    const std::string side =
        point.on_bad_side && !summary.culprits.empty() ? *point.on_bad_side ? "bad" : "good" : point.status;
    rows.push_back({trim(input.results.configs.at(point.config).name + " " + point.name.subject),
                    std::to_string(point.boots),
                    summary.metric ? value_cell(point.value) : std::to_string(point.failures), side});
  }
  page.gap();
  page.paragraph(fmt::format("{}, {}", run_line(input), counted(summary.builds, "build")), "", 2);
  page.table(rows, "lrrl");
}

std::string bisection_text(const ReportInput& input, const Analysis& analysis) {
  Page page;
  for (const auto& line : analysis.answer) {
    page.paragraph(line, "", 2);
  }
  write_caveats(page, input, analysis);
  write_points(page, input);
  write_last_words(page, input);
  write_system(page, {input.results.metrics, {input.results.configs.at(0), input.results.configs.at(1)}});
  if (const Strings mail = regression_mail(*input.bisect); !mail.empty()) {
    page.gap();
    page.paragraph("--- For a regression report ---");
    page.gap();
    for (const auto& line : mail) {
      line.empty() ? page.gap() : page.paragraph(line);
    }
  }
  const std::string log = replay_log(*input.bisect);
  return page.text() + (log.empty() ? "" : "\n# --- For git bisect replay ---\n" + printable(log));
}

}  // namespace

std::string text_report(const ReportInput& input) {
  const Analysis analysis = analyse(input);
  if (input.bisect) {
    return bisection_text(input, analysis);
  }
  Page page;
  write_answer(page, analysis);
  write_caveats(page, input, analysis);
  if (analysis.pairs.empty()) {
    write_lone_values(page, input.results);
  } else {
    write_comparisons(page, input.results, analysis);
  }
  write_configs(page, input);
  write_last_words(page, input);
  write_system(page, input.results);
  return page.text();
}

}  // namespace bootsift
