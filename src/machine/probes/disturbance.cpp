#include "machine/probes/disturbance.hpp"

#include <algorithm>

#include "machine/probes/facts.hpp"

namespace bootsift {
namespace {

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

DisturbanceMeter::DisturbanceMeter(const Machine& machine)
    : machine_(machine),
      cpu_time_(read_cpu_time(machine)),
      throttlings_(throttle_count(machine)),
      packages_(package_state(machine)) {}

Strings DisturbanceMeter::disturbances() const {
  constexpr double tolerated_share = 0.02;
  // In a short benchmark, a tick or two is only rounding.
  constexpr double tolerated_ticks = 2;
  Strings found;
  const CpuTime now = read_cpu_time(machine_);
  const double stolen = now.stolen - cpu_time_.stolen;
  const double busy = now.busy - cpu_time_.busy;
  if (stolen > std::max(tolerated_ticks, tolerated_share * busy)) {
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
