#pragma once

#include "core/model/config.hpp"

namespace bootsift {

/// All that disarming and rebooting need of a plan.
struct Ticket {
  Origin origin;
  BootSettings boot;
};

/// The plan's commands and their settings, as a run needs them after a reboot. What is to be booted, and how
/// often, is in the run's RunSpec.
struct StoredPlan {
  Origin origin;
  /// Its method is never `automatic`.
  BootSettings boot;
  BuildSettings build;
  std::vector<Benchmark> benchmarks;
  /// The `setup` of each config that has one.
  std::map<ConfigId, std::string> setups;
  Hooks hooks;

  [[nodiscard]] Ticket ticket() const { return {origin, boot}; }
};

}  // namespace bootsift
