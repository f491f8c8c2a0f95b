#pragma once

#include <string>
#include <vector>

#include "report/analysis/report.hpp"

namespace bootsift {

struct FactGroup {
  /// "System", or "System under" a kernel or a config.
  std::string title;
  Facts facts;
};

/// Each fact in the widest group that it holds for: all configs, those of one kernel, or one config. Configs
/// that never booted have no say, and no group is empty.
std::vector<FactGroup> group_facts(const ReportInput& input);

/// Those whose facts a report shows: for a bisection, only its ends.
std::vector<const ConfigResult*> described_configs(const ReportInput& input);

}  // namespace bootsift
