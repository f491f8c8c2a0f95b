#pragma once

#include "core/model/results.hpp"

namespace bootsift {

struct Reading {
  Metric metric;
  double value = 0;
  /// As BootSamples::resolution.
  double resolution = 0;
};

/// By metric name: what was printed after the number, and is not accounted for by the metric's unit.
using LooseWords = std::map<std::string, std::string>;

struct Sample {
  std::vector<Reading> readings;
  /// The benchmark takes so long that one sample a boot, and no warm-up, is the default.
  bool is_long = false;
  /// From a bisection's test that failed: how it ended, with its last lines.
  std::string complaint;
};

/// `skip` and `fatal` are a bisection test's: status 125, and 128 or more. `mismatch` is the config's: one of
/// its flags is no longer in force.
enum class Trouble { fault, timeout, skip, fatal, deadline, mismatch };
template <>
inline constexpr auto spellings<Trouble> =
    spelt_as("fault", "timeout", "skip", "fatal", "deadline", "mismatch");

}  // namespace bootsift
