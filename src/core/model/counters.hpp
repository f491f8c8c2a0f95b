#pragma once

#include <map>

#include "core/base/spelling.hpp"

namespace bootsift {

/// What the kernel counts for the whole machine.
enum class Counter {
  context_switches,
  page_faults,
  major_faults,
  interrupts,
  tlb_shootdowns,
  pages_reclaimed,
  pages_swapped,
  kib_read,
  kib_written,
  /// These three are seconds in which some task waited.
  cpu_pressure,
  memory_pressure,
  io_pressure,
  joules,
};
template <>
inline constexpr auto spellings<Counter> = spelt_as(
    "context-switches", "page-faults", "major-faults", "interrupts", "tlb-shootdowns", "pages-reclaimed",
    "pages-swapped", "kib-read", "kib-written", "cpu-pressure", "memory-pressure", "io-pressure", "joules");

/// One that the machine does not have is absent.
using Counts = std::map<Counter, double>;

/// The sums over the executions that gave one benchmark's samples in one boot.
struct Tally {
  int boot = 0;
  int executions = 0;
  double seconds = 0;
  Counts counts;
};

}  // namespace bootsift
