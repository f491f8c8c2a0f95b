#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/kernel/log_alarms.hpp"
#include "core/model/better.hpp"
#include "core/model/boot_facts.hpp"
#include "core/model/counters.hpp"
#include "core/model/role.hpp"
#include "core/model/sweep.hpp"

namespace bootsift {

struct Metric {
  std::string benchmark;
  std::string name;
  std::string unit;
  Better better = Better::lower;
  /// False for what is shown and given no verdict, such as the user and system time of a timed command.
  bool judged = true;

  bool operator==(const Metric&) const = default;
};

/// What is published of runs whose single values often are not.
struct RunSummary {
  double mean = 0;
  double standard_error = 0;
  int runs = 0;
};

/// The samples of one metric from one boot, in the order taken.
struct BootSamples {
  /// Which of the run's boots this was, counted from 1 over all configs.
  int boot = 0;
  std::vector<double> values;
  /// From another tool, which did not reboot. If it is a config's only boot, it is judged from its runs.
  bool is_lone = false;
  std::optional<RunSummary> summary;
  /// What one in the last printed digit is worth, or 0 if the values were not rounded. Where trailing zeros
  /// are dropped, the finest. Nothing if it is not known.
  std::optional<double> resolution;
};

enum class ConfigStatus { pending, measured, failed_to_boot, mismatch, skipped };
template <>
inline constexpr auto spellings<ConfigStatus> =
    spelt_as("pending", "measured", "failed-to-boot", "mismatch", "skipped");

/// A benchmark that gave no sample under one config, in some boots or in all.
struct BenchmarkFailure {
  std::string benchmark;
  /// The latest reason.
  std::string reason;
  int boots = 0;
};

struct ConfigResult {
  std::string name;
  Role role = Role::measured;
  std::string kernel;
  /// The config's own flags, joined by spaces.
  std::string flags;
  /// For a matrix: each axis's name, with this config's value on it.
  std::vector<std::pair<std::string, std::string>> axes;
  ConfigStatus status = ConfigStatus::pending;
  /// Why it was not measured, or not to the end.
  std::string problem;
  /// It did not build, did not boot, or its `setup` failed.
  bool is_broken = false;
  /// What the kernel's log kept of a boot that died.
  std::string last_words;
  /// Boots that gave at least one sample.
  int boots = 0;
  /// Whether page-table isolation was really on.
  std::optional<bool> pti;
  Facts facts;
  /// By index into Results::metrics. A metric with no sample here has no entry.
  std::map<std::size_t, std::vector<BootSamples>> samples;
  std::vector<BenchmarkFailure> failures;
  /// Names the build whose luck, such as where its code happens to lie, is in all of its boots. Empty if
  /// there is none to allow for.
  std::string build;
  /// What [matrix.sysctl] set, as "name=value" joined by spaces.
  std::string sysctls;
  /// By benchmark, one for each boot.
  std::map<std::string, std::vector<Tally>> tallies;
  /// From the kernel's log of any of its boots.
  std::vector<LogAlarm> alarms;

  /// All that sets it apart from other configs of its kernel.
  [[nodiscard]] std::string settings() const { return trim(flags + " " + sysctls); }
};

/// All that was measured, with nothing judged yet. The first config is the baseline.
struct Results {
  std::vector<Metric> metrics;
  std::vector<ConfigResult> configs;
  Sweeps sweeps;
};

}  // namespace bootsift
