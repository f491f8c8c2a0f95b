#pragma once

#include "core/model/counters.hpp"
#include "machine/probes/energy.hpp"

namespace bootsift {

/// How far the kernel's counters have moved since construction. It reads them then, and when asked.
class CounterMeter {
 public:
  explicit CounterMeter(const Machine& machine);

  /// `seconds` is how long it has been.
  [[nodiscard]] Counts counts(double seconds) const;

 private:
  Machine machine_;
  EnergyMeter energy_;
  Counts start_;
};

/// A counter that this execution lacks, or that an earlier one did, is dropped.
void add_execution(Tally& tally, const Counts& counts, double seconds);

}  // namespace bootsift
