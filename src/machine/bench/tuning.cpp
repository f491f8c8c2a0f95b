#include "machine/bench/tuning.hpp"

#include <algorithm>
#include <thread>

#include "core/base/error.hpp"

namespace bootsift {
namespace {

constexpr const char* cpu_directory = "/sys/devices/system/cpu/";

/// Each file that can be read, which those of offline CPUs cannot.
std::vector<fs::path> governor_files(const Machine& machine) {
  std::vector<fs::path> files;
  for (const auto& name : machine.list(cpu_directory)) {
    const fs::path file = machine.path(cpu_directory + name + "/cpufreq/scaling_governor");
    if (read_fact(file) && std::ranges::count(files, file) == 0) {
      files.push_back(file);
    }
  }
  return files;
}

/// Intel's driver has a switch of its own, the other way round.
std::optional<std::pair<fs::path, std::string>> turbo_switch(const Machine& machine, bool on) {
  for (const auto& [name, set] : {std::pair{"intel_pstate/no_turbo", !on}, {"cpufreq/boost", on}}) {
    if (const fs::path file = machine.path(std::string(cpu_directory) + name); is_present(file)) {
      return std::pair(file, set ? "1" : "0");
    }
  }
  return std::nullopt;
}

std::vector<int> online_cpus(const Machine& machine) {
  if (const auto listed = parse_cpu_list(machine.fact(std::string(cpu_directory) + "online").value_or(""))) {
    return *listed;
  }
  const unsigned count = std::max(1U, std::thread::hardware_concurrency());
  return parse_cpu_list(fmt::format("0-{}", count - 1)).value();
}

}  // namespace

Tuned::Tuned(const Machine& machine, const Tuning& tuning) {
  std::vector<std::pair<fs::path, std::string>> settings;
  if (!tuning.governor.empty()) {
    for (const auto& file : governor_files(machine)) {
      settings.emplace_back(file, tuning.governor);
    }
  }
  if (tuning.turbo.has_value()) {
    if (const auto turbo = turbo_switch(machine, *tuning.turbo)) {
      settings.push_back(*turbo);
    }
  }
  try {
    for (const auto& [file, value] : settings) {
      originals_.emplace_back(file, trim(read_file(file)));
      write_setting(file, value);
    }
  } catch (const Error&) {
    restore();
    throw;
  }
}

void Tuned::restore() noexcept {
  for (const auto& [file, value] : originals_) {
    try {
      write_setting(file, value);
    } catch (const Error&) {
      continue;  // The next reboot puts it back.
    }
  }
}

Strings tuning_faults(const Machine& machine, const Tuning& tuning) {
  Strings faults;
  const auto offered = machine.fact(std::string(cpu_directory) + "cpu0/cpufreq/scaling_available_governors");
  const bool may_be_offered = !offered || is_one_of(tuning.governor, split(*offered));
  if (!tuning.governor.empty() && (governor_files(machine).empty() || !may_be_offered)) {
    faults.push_back(fmt::format(
        "there is no governor '{}' here; the machine offers {}. Change [measure] governor, or remove it.",
        tuning.governor, offered.value_or("none")));
  }
  if (tuning.turbo && !turbo_switch(machine, *tuning.turbo)) {
    faults.emplace_back(
        "this machine has no turbo switch in /sys. Remove [measure] turbo, and set it in the firmware.");
  }
  for (const int cpu : tuning.cpus) {
    if (std::ranges::count(online_cpus(machine), cpu) == 0) {
      faults.push_back(fmt::format("CPU {} is not online. Change [measure] cpus.", cpu));
      break;
    }
  }
  return faults;
}

std::optional<std::string> set_sysctls(const Machine& machine, const Sysctls& sysctls) {
  for (const auto& sysctl : sysctls) {
    try {
      write_setting(machine.path("/proc/sys/" + sysctl.path), sysctl.value);
    } catch (const Error& error) {
      return fmt::format("the kernel did not take {}: {}", sysctl.source, error.what());
    }
  }
  return std::nullopt;
}

void drop_caches(const Machine& machine, const Tuning& tuning) {
  if (!tuning.drop_caches) {
    return;
  }
  if (machine.is_real()) {
    ::sync();
  }
  if (machine.is_real() || machine.has("/proc/sys/vm/drop_caches")) {
    constexpr const char* page_cache_and_slabs = "3";
    write_setting(machine.path("/proc/sys/vm/drop_caches"), page_cache_and_slabs);
  }
}

void count_cpus_into(Plan& plan, const Machine& machine) {
  for (auto& benchmark : plan.benchmarks) {
    for (auto& [name, value] : benchmark.params) {
      if (is_one_of(lower_case(value), {"cpus", "one per cpu"})) {
        value = std::to_string(plan.measure.tuning.cpus.empty() ? online_cpus(machine).size()
                                                                : plan.measure.tuning.cpus.size());
      }
    }
  }
}

}  // namespace bootsift
