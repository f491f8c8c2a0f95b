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

/// Adds `sysctls`, `counters` and `kernel_log` to a config's entry.
void add_config_clues(ReportJson& entry, const ConfigResult& config);

/// Adds `profiles`, `moved`, `new_in_kernel_log`, `mitigations` and `sweeps`.
void add_report_clues(ReportJson& report, const ReportInput& input, const Analysis& analysis);

}  // namespace bootsift
