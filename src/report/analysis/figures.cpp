#include "report/analysis/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/analysis/wording.hpp"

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

std::string change_cell(const Comparison& comparison) {
  const auto ratio = ratio_of(comparison);
  return ratio ? ratio_text(*ratio) : "-";
}

std::string interval_cell(const Comparison& comparison) {
  if (const auto& interval = comparison.interval) {
    // Two or three boots can give one that spans powers of ten, and says nothing.
    const bool is_useless = interval->low < 0 && interval->high > 1000;
    return is_useless ? "too wide"
                      : ratio_figure(ratio_from_percent(interval->low)) + " to " +
                            ratio_figure(ratio_from_percent(interval->high));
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
      "A change is the new value over the old. Each boot counts once. \"same\" is shown to be within {:g}%; "
      "\"inconclusive\" is shown neither to "
      "differ nor to be the same. Verdicts allow for the number of comparisons, and intervals do not.",
      analysis.design.margin_percent);
}

}  // namespace bootsift
