#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

/// The energy that the CPUs' packages have used since construction, by RAPL.
class EnergyMeter {
 public:
  explicit EnergyMeter(const Machine& machine);

  [[nodiscard]] bool is_there() const { return !packages_.empty(); }

  /// Nothing without RAPL, or after so long that a counter may have gone round more than once.
  [[nodiscard]] std::optional<double> joules(double seconds) const;

 private:
  struct Package {
    fs::path counter;
    /// Microjoules.
    double start = 0;
    double range = 0;
  };
  std::vector<Package> packages_;
};

/// What the batteries give at this moment. Nothing unless one is discharging.
std::optional<double> battery_watts(const Machine& machine);

/// Whether the machine has RAPL's files, which only root may read.
bool has_rapl(const Machine& machine);

}  // namespace bootsift
