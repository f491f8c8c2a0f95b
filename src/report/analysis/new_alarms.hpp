#pragma once

#include "core/model/results.hpp"

namespace bootsift {

struct NewAlarm {
  std::string text;
  /// Indexes into Results::configs.
  std::vector<std::size_t> configs;
};

/// What some configs' kernels logged, and the baseline's did not. Where the baseline never booted, the first
/// config that did stands in for it.
std::vector<NewAlarm> new_alarms(const Results& results);

}  // namespace bootsift
