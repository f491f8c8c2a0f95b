#include "bench/settle.hpp"

#include <algorithm>
#include <numeric>

#include "system/facts.hpp"
#include "system/process.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

/// The columns of /proc/stat's first line, which count hundredths of a second over all CPUs.
enum TickColumn { idle_ticks = 3, stolen_ticks = 7, tick_columns = 8 };

std::vector<double> cpu_ticks(const Machine& machine) {
  Strings fields = split(machine.fact("/proc/stat").value_or("").substr(0, 300));
  fields.resize(tick_columns + 1);
  std::vector<double> ticks(tick_columns);
  std::transform(fields.begin() + 1, fields.end(), ticks.begin(),
                 [](const auto& field) { return to_double(field).value_or(0); });
  return ticks;
}

double busy_ticks(const std::vector<double>& ticks) {
  return std::reduce(ticks.begin(), ticks.end()) - ticks[idle_ticks];
}

/// Milliseconds for which disks have had work.
double disk_busy_time(const Machine& machine) {
  constexpr std::size_t column = 12;
  double total = 0;
  for (const auto& line : split(machine.fact("/proc/diskstats").value_or(""), "\n")) {
    const Strings fields = split(line);
    total += fields.size() > column ? to_double(fields[column]).value_or(0) : 0;
  }
  return total;
}

double throttle_count(const Machine& machine) {
  double count = 0;
  for (const auto& cpu : machine.list("/sys/devices/system/cpu")) {
    for (const char* const part : {"core", "package"}) {
      const std::string file =
          "/sys/devices/system/cpu/" + cpu + "/thermal_throttle/" + part + "_throttle_count";
      count += to_double(machine.fact(file).value_or("")).value_or(0);
    }
  }
  return count;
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
    const double cpus = busy_ticks(cpu_ticks(machine));
    const double disks = disk_busy_time(machine);
    sleep_for(std::min(window, longest));
    if (busy_ticks(cpu_ticks(machine)) - cpus <= quiet_ticks &&
        disk_busy_time(machine) - disks <= quiet_disk_time) {
      return true;
    }
  }
  return false;
}

DisturbanceMeter::DisturbanceMeter(const Machine& machine)
    : machine_(machine),
      ticks_(cpu_ticks(machine)),
      throttlings_(throttle_count(machine)),
      packages_(package_state(machine)) {}

Strings DisturbanceMeter::disturbances() const {
  Strings found;
  const auto ticks = cpu_ticks(machine_);
  if (const double stolen = ticks[stolen_ticks] - ticks_[stolen_ticks];
      stolen > std::max(2.0, 0.02 * (busy_ticks(ticks) - busy_ticks(ticks_)))) {
    found.emplace_back("the hypervisor stole over 2% of the CPU time. Use dedicated CPUs");
  }
  if (throttle_count(machine_) > throttlings_) {
    found.emplace_back("the CPU was throttled for heat. Cool it, or set [measure] turbo = false");
  }
  if (package_state(machine_) != packages_) {
    found.emplace_back("packages were being changed. Turn automatic updates off for the run");
  }
  return found;
}

}  // namespace bootsift
