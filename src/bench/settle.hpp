#pragma once

#include "system/clock.hpp"
#include "system/machine.hpp"

namespace bootsift {

/// Waits until the boot has finished and the CPUs and disks are nearly idle, for `longest` at most, and says
/// whether they were. A machine that does not tell counts as quiet.
bool wait_for_quiet(const Machine& machine, Duration longest);

/// Notices what got in a benchmark's way, from counters that are read only before it and after it.
class DisturbanceMeter {
 public:
  explicit DisturbanceMeter(const Machine& machine);

  /// What has happened since construction, each with advice.
  [[nodiscard]] Strings disturbances() const;

 private:
  Machine machine_;
  std::vector<double> ticks_;
  double throttlings_;
  std::string packages_;
};

}  // namespace bootsift
