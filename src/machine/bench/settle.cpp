#include "machine/bench/settle.hpp"

#include <algorithm>

#include "machine/probes/cpu_time.hpp"
#include "machine/system/process.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

/// Milliseconds for which disks have had work.
double disk_busy_time(const Machine& machine) {
  constexpr std::size_t column = 12;
  double total = 0;
  for (const auto& line : split(machine.fact("/proc/diskstats").value_or(""), "\n")) {
    const Strings fields = split(line);
    if (fields.size() > column) {
      total += to_double(fields[column]).value_or(0);
    }
  }
  return total;
}

}  // namespace

bool wait_for_quiet(const Machine& machine, Duration longest) {
  // A tenth of one CPU, and a twentieth of one disk.
  constexpr Duration window = 2s;
  constexpr double quiet_ticks = 20;
  constexpr double quiet_disk_time = 100;
  if (longest == 0ms || !machine.has("/proc/stat")) {
    return true;
  }
  const Stopwatch stopwatch;
  if (machine.is_real() && machine.runs_systemd()) {
    Command command = tool({"systemctl", "is-system-running", "--wait"});
    command.timeout = longest;
    command.uninterruptible = false;
    run(command);
  }
  while (stopwatch.elapsed() < longest) {
    const double cpus = read_cpu_time(machine).busy;
    const double disks = disk_busy_time(machine);
    sleep_for(std::min(window, longest));
    if (read_cpu_time(machine).busy - cpus <= quiet_ticks &&
        disk_busy_time(machine) - disks <= quiet_disk_time) {
      return true;
    }
  }
  return false;
}

}  // namespace bootsift
