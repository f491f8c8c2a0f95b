#include "machine/probes/energy.hpp"

#include <cmath>

namespace bootsift {
namespace {

std::optional<double> number_in(const fs::path& file) { return to_double(read_fact(file).value_or("")); }

/// The other zones are parts of these, hold them, or are the same ones by another way.
std::vector<fs::path> package_zones(const Machine& machine) {
  std::vector<fs::path> zones;
  for (const auto& name : machine.list("/sys/class/powercap")) {
    const fs::path zone = machine.path("/sys/class/powercap/" + name);
    if (name.starts_with("intel-rapl:") && read_fact(zone / "name").value_or("").starts_with("package")) {
      zones.push_back(zone);
    }
  }
  return zones;
}

}  // namespace

EnergyMeter::EnergyMeter(const Machine& machine) {
  for (const auto& zone : package_zones(machine)) {
    const auto start = number_in(zone / "energy_uj");
    const auto range = number_in(zone / "max_energy_range_uj");
    if (start && range) {
      packages_.push_back({zone / "energy_uj", *start, *range});
    }
  }
}

std::optional<double> EnergyMeter::joules(double seconds) const {
  constexpr double most_microwatts = 600e6;
  double total = 0;
  for (const auto& package : packages_) {
    const auto now = number_in(package.counter);
    if (!now || seconds * most_microwatts > package.range) {
      return std::nullopt;
    }
    total += *now - package.start + (*now < package.start ? package.range : 0);
  }
  return is_there() ? std::optional(total / 1e6) : std::nullopt;
}

std::optional<double> battery_watts(const Machine& machine) {
  std::optional<double> watts;
  for (const auto& name : machine.list("/sys/class/power_supply")) {
    const fs::path supply = machine.path("/sys/class/power_supply/" + name);
    // A wireless mouse has a battery too.
    if (read_fact(supply / "status") != "Discharging" || read_fact(supply / "scope") == "Device") {
      continue;
    }
    const auto microamperes = number_in(supply / "current_now");
    const auto microvolts = number_in(supply / "voltage_now");
    if (const auto microwatts = number_in(supply / "power_now")) {
      watts = watts.value_or(0) + std::abs(*microwatts) / 1e6;
    } else if (microamperes && microvolts) {
      watts = watts.value_or(0) + std::abs(*microamperes * *microvolts) / 1e12;
    }
  }
  return watts;
}

bool has_rapl(const Machine& machine) { return !package_zones(machine).empty(); }

}  // namespace bootsift
