#pragma once

#include "core/kernel/trial_line.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Nothing if this boot is no trial.
inline std::optional<std::string> booted_marker(const Machine& machine) {
  return last_value(parse_words(machine.fact("/proc/cmdline").value_or("")), marker_name);
}

inline bool is_in_trial(const Machine& machine) { return booted_marker(machine).has_value(); }

}  // namespace bootsift
