#include "bench/settle.hpp"

#include "system/signals.hpp"

namespace bootsift {
namespace {

/// Hundredths of a second that all CPUs together have spent working or waiting for a disk.
std::optional<double> busy_ticks(const Machine& machine) {
  const Strings fields = split(machine.fact("/proc/stat").value_or("").substr(0, 200));
  if (fields.size() < 8) {
    return std::nullopt;
  }
  double ticks = 0;
  for (const std::size_t field : {1, 2, 3, 5, 6, 7}) {
    ticks += to_double(fields[field]).value_or(0);
  }
  return ticks;
}

}  // namespace

bool wait_for_quiet(const Machine& machine, Duration longest) {
  constexpr Duration window = 2s;
  constexpr double quiet_ticks = 20;
  const Stopwatch stopwatch;
  for (auto before = busy_ticks(machine); before && longest > 0ms;) {
    sleep_for(std::min(window, longest));
    const auto after = busy_ticks(machine);
    if (after && *after - *before <= quiet_ticks) {
      break;
    }
    if (stopwatch.elapsed() >= longest) {
      return false;
    }
    before = after;
  }
  return true;
}

}  // namespace bootsift
