#pragma once

#include "machine/probes/cpu_time.hpp"

namespace bootsift {

/// Notices what got in a benchmark's way, from counters that are read only before it and after it.
class DisturbanceMeter {
 public:
  explicit DisturbanceMeter(const Machine& machine);

  /// What has happened since construction, each with advice.
  [[nodiscard]] Strings disturbances() const;

 private:
  Machine machine_;
  CpuTime cpu_time_;
  double throttlings_;
  std::string packages_;
};

}  // namespace bootsift
