#include "report/analysis/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace bootsift {

int decimals_for(double value) {
  // The factor keeps 999.99 from becoming "1000.0".
  const double magnitude = std::floor(std::log10(std::clamp(std::abs(value), 1e-9, 1e9) * 1.00005));
  return value == 0 ? 0 : std::max(0, 3 - static_cast<int>(magnitude));
}

std::string value_cell(std::optional<double> value) {
  if (!value) {
    return "-";
  }
  const double size = std::abs(*value);
  return size >= 1e11 || size < 1e-3 ? fmt::format("{:.4g}", *value)
                                     : fmt::format("{:.{}f}", *value, decimals_for(*value));
}

std::string percent_figure(double percent) {
  if (std::abs(percent) < 0.05) {
    return "0.0";
  }
  return std::abs(percent) < 1e4 ? fmt::format("{:+.1f}", percent) : fmt::format("{:+.1e}", percent);
}

std::string change_cell(const Comparison& comparison) {
  return comparison.change_percent ? percent_figure(*comparison.change_percent) + "%" : "-";
}

std::string interval_cell(const Comparison& comparison) {
  if (const auto& interval = comparison.interval) {
    // Two or three boots can give one that spans powers of ten, and says nothing.
    const bool is_useless = interval->low < 0 && interval->high > 1000;
    return is_useless ? "too wide" : percent_figure(interval->low) + " to " + percent_figure(interval->high);
  }
  return comparison.verdict ? "-" : "";
}

bool is_one_sided(const Results& results, const Comparison& comparison) {
  return !comparison.verdict && results.metrics[comparison.metric].judged;
}

bool is_one_run_a_side(const Comparison& comparison) {
  return comparison.verdict && comparison.change_percent && !comparison.p_value && comparison.config.is_lone;
}

std::string verdict_cell(const Results& results, const Comparison& comparison) {
  if (!comparison.verdict) {
    return is_one_sided(results, comparison) ? "one side only" : "";
  }
  return fmt::format("{}{}", verdict_name(*comparison.verdict), comparison.provisional ? "*" : "");
}

std::string pti_cell(std::optional<bool> pti) {
  if (!pti) {
    return "unknown";
  }
  return *pti ? "verified on" : "verified off";
}

std::string metric_cell(const Results& results, const Analysis& analysis, std::size_t metric) {
  const std::string& unit = results.metrics[metric].unit;
  return analysis.labels[metric] + (unit.empty() ? "" : " (" + unit + ")");
}

Strings first_few(Strings items, std::size_t most) {
  if (items.size() > most) {
    const std::size_t left_out = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("and {} more", left_out));
  }
  return items;
}

std::string speed_change(double ratio) {
  const double percent = 100 * std::abs(ratio - 1);
  return percent < 0.05 ? "level" : fmt::format("{:.1f}% {}", percent, ratio < 1 ? "slower" : "faster");
}

std::vector<Strings> comparison_table(const Results& results, const Analysis& analysis,
                                      const PairComparison& pair) {
  std::vector<Strings> rows{{"benchmark", "from", "to", "change", "95% interval", "verdict"}};
  for (const auto& comparison : pair.metrics) {
    rows.push_back({metric_cell(results, analysis, comparison.metric), value_cell(comparison.reference.value),
                    value_cell(comparison.config.value), change_cell(comparison), interval_cell(comparison),
                    verdict_cell(results, comparison)});
  }
  return rows;
}

std::vector<Strings> value_table(const Results& results, const Analysis& analysis, std::size_t config) {
  std::vector<Strings> rows{{"benchmark", "value"}};
  for (const auto& entry : results.configs[config].samples) {
    rows.push_back({metric_cell(results, analysis, entry.first),
                    value_cell(metric_value(results, config, entry.first).value)});
  }
  return rows;
}

std::vector<Strings> config_table(const Results& results) {
  std::vector<Strings> rows{{"config", "boots", "PTI", "status"}};
  for (const auto& config : results.configs) {
    const std::string booted = trim(config.kernel + " " + config.flags);
    rows.push_back(
        {config.name == booted || booted.empty() ? config.name : fmt::format("{} ({})", config.name, booted),
         std::to_string(config.boots), pti_cell(config.pti), spelling(config.status)});
  }
  return rows;
}

std::vector<Strings> point_table(const ReportInput& input) {
  const BisectSummary& summary = input.bisect.value();
  std::vector<Strings> rows{
      {"tested", "boots", summary.metric ? trim("value " + summary.unit) : "failed", "result"}};
  for (const auto& point : summary.points) {
    std::string side = spelling(point.status);
    if (point.on_bad_side.has_value() && !summary.culprits.empty()) {
      side = *point.on_bad_side ? "bad" : "good";
    }
    rows.push_back({trim(input.results.configs.at(point.config).name + " " + point.name.subject),
                    std::to_string(point.boots),
                    summary.metric ? value_cell(point.value) : std::to_string(point.failures), side});
  }
  return rows;
}

std::vector<Strings> fact_table(const Facts& facts) {
  std::vector<Strings> rows;
  Strings unknown;
  Strings unaffected;
  for (const auto& [name, value] : facts.system) {
    if (value == "unknown") {
      unknown.push_back(name);
    } else {
      rows.push_back({name, value});
    }
  }
  for (const auto& [name, value] : facts.vulnerabilities) {
    if (value == "Not affected") {
      unaffected.push_back(name);
    } else {
      rows.push_back({name, value});
    }
  }
  if (!unaffected.empty()) {
    rows.push_back({"not affected by", join(unaffected, ", ")});
  }
  if (!unknown.empty()) {
    rows.push_back({"unknown", join(unknown, ", ")});
  }
  return rows;
}

std::string pair_title(const Results& results, ConfigPair pair) {
  return fmt::format("From {} to {}", results.configs[pair.reference].name,
                     results.configs[pair.config].name);
}

std::string run_line(const ReportInput& input) {
  if (!input.run) {
    return fmt::format("From files: {}, {}", counted(input.results.configs.size(), "config"),
                       counted(input.boots, "boot"));
  }
  Strings parts{spelling(input.state), counted(input.boots, "boot")};
  if (input.method) {
    parts.push_back("loader " + spelling(*input.method));
  }
  if (input.started) {
    parts.push_back("started " + format_time(*input.started));
  }
  if (input.started && input.ended && *input.ended >= *input.started) {
    parts.push_back("took " + format_duration(*input.ended - *input.started));
  }
  if (input.bisect && input.bisect->builds > 0) {
    parts.push_back(counted(input.bisect->builds, "build"));
  }
  return fmt::format("Run {} ({}): {}", *input.run, input.name, join(parts, ", "));
}

std::optional<std::string> state_sentence(const ReportInput& input) {
  // A failure is told with the answer.
  if (input.state == Phase::failed || (input.state == Phase::done && input.reason.empty())) {
    return std::nullopt;
  }
  const char* const verb = input.state == Phase::aborted ? "was " : "is ";
  return fmt::format("The run {}{}{}", verb, spelling(input.state),
                     input.reason.empty() ? "." : ": " + input.reason);
}

std::optional<std::string> why_provisional(const Analysis& analysis) {
  const bool is_provisional = std::ranges::any_of(analysis.pairs, [](const PairComparison& pair) {
    return std::ranges::any_of(pair.metrics, &Comparison::provisional);
  });
  return is_provisional ? std::optional(fmt::format("fewer than {} boots a side.", boots_for_a_firm_verdict))
                        : std::nullopt;
}

std::string verdict_key(const Analysis& analysis) {
  return fmt::format(
      "Each boot counts once. \"same\" is shown to be within {:g}%; \"inconclusive\" is shown neither to "
      "differ nor to be the same. Verdicts allow for the number of comparisons, and intervals do not.",
      analysis.design.margin_percent);
}

Strings verdict_notes(const Analysis& analysis) {
  Strings notes;
  if (const auto reason = why_provisional(analysis)) {
    notes.push_back("* Provisional: " + *reason);
  }
  notes.insert(notes.end(), analysis.allowances.begin(), analysis.allowances.end());
  if (!analysis.pairs.empty()) {
    notes.push_back(verdict_key(analysis));
  }
  return notes;
}

}  // namespace bootsift
