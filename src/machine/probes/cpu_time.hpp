#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

/// Hundredths of a second since the boot, over all CPUs. All are zero on a machine that does not tell.
struct CpuTime {
  double busy = 0;
  /// The part of that which the hypervisor gave to others.
  double stolen = 0;
  /// These three leave out what was stolen. Waiting for a disk is busy above, and idle here.
  double user = 0;
  double kernel = 0;
  double idle = 0;
};

CpuTime read_cpu_time(const Machine& machine);

}  // namespace bootsift
