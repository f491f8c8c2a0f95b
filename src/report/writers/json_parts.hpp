#pragma once

#include <nlohmann/json.hpp>

#include "report/analysis/analysis.hpp"

namespace bootsift {

using ReportJson = nlohmann::ordered_json;

template <typename Value>
ReportJson value_or_null(const std::optional<Value>& value) {
  return value ? ReportJson(*value) : ReportJson();
}

inline ReportJson text_or_null(const std::string& text) {
  return text.empty() ? ReportJson() : ReportJson(text);
}

/// ASCII only, so that printing the file cannot steer a terminal either.
inline std::string json_text(const ReportJson& document) {
  return document.dump(2, ' ', true, ReportJson::error_handler_t::replace) + "\n";
}

inline ReportJson unix_time_or_null(const std::optional<Timestamp>& time) {
  return time ? ReportJson(std::chrono::floor<std::chrono::seconds>(*time).time_since_epoch().count())
              : ReportJson();
}

inline ReportJson metric_json(const Metric& metric) {
  return {{"benchmark", metric.benchmark},
          {"metric", metric.name},
          {"unit", metric.unit},
          {"better", spelling(metric.better)}};
}

/// Adds `sysctls`, `counters` and `kernel_log` to a config's entry.
void add_config_clues(ReportJson& entry, const ConfigResult& config);

/// Adds `profiles`, `moved`, `new_in_kernel_log`, `mitigations` and `sweeps`.
void add_report_clues(ReportJson& report, const ReportInput& input, const Analysis& analysis);

}  // namespace bootsift
