#include "machine/probes/built_ins.hpp"

#include "core/base/error.hpp"
#include "core/base/pattern.hpp"
#include "core/kernel/log_alarms.hpp"
#include "machine/probes/energy.hpp"
#include "machine/probes/facts.hpp"
#include "machine/system/process.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

/// Seconds from the kernel's start.
struct BootMoments {
  std::optional<double> first_program;
  /// Only where that was an initrd's, and it is known when the real init took over.
  std::optional<double> real_init;
  std::optional<double> finished;
};

BootMoments moments_from_systemd() {
  run(tool({"systemctl", "is-system-running", "--wait"}));
  const auto moment = [](const std::string& name) -> std::optional<double> {
    const Outcome shown = run(tool({"systemctl", "show", "--value", "-p", name + "TimestampMonotonic"}));
    const double microseconds = to_double(trim(shown.output)).value_or(0);
    return microseconds > 0 ? std::optional(microseconds / 1e6) : std::nullopt;
  };
  return {moment("InitRD"), moment("Userspace"), moment("Finish")};
}

double rapl_watts(const Machine& machine, Duration length) {
  // No counter goes round twice in this time.
  constexpr Duration longest_sleep = 1min;
  double joules = 0;
  const Stopwatch stopwatch;
  while (stopwatch.elapsed() < length) {
    const EnergyMeter meter(machine);
    sleep_for(std::min(length - stopwatch.elapsed(), longest_sleep));
    const auto used = meter.joules(0);
    if (!used) {
      throw Error("RAPL cannot be read. It needs root, and the module intel_rapl_msr.");
    }
    joules += *used;
  }
  return joules / to_seconds(stopwatch.elapsed());
}

double mean_battery_watts(const Machine& machine, Duration length) {
  // Each reading wakes the machine.
  constexpr int readings = 5;
  double sum = 0;
  for (int reading = 0; reading < readings; ++reading) {
    sleep_for(length / readings);
    const auto watts = battery_watts(machine);
    if (!watts) {
      throw Error("no battery is discharging. Unplug the machine.");
    }
    sum += *watts;
  }
  return sum / readings;
}

}  // namespace

std::vector<std::pair<std::string, double>> boot_times(const Machine& machine,
                                                       std::optional<double> service_start) {
  BootMoments moments = machine.is_real() && machine.runs_systemd() ? moments_from_systemd()
                                                                    : BootMoments{.finished = service_start};
  for (const auto& [time, text] : log_messages(read_kernel_log(machine))) {
    if (time && text.starts_with("Run ") && text.ends_with(" as init process")) {
      moments.first_program = time;
      if (text != "Run /init as init process") {
        moments.real_init.reset();
      }
    }
  }
  std::vector<std::pair<std::string, double>> times;
  const auto add = [&](const char* stage, std::optional<double> from, std::optional<double> to) {
    if (from && to && *to >= *from) {
      times.emplace_back(stage, *to - *from);
    }
  };
  add("kernel", 0, moments.first_program);
  add("initrd", moments.first_program, moments.real_init);
  add("userspace", moments.real_init ? moments.real_init : moments.first_program, moments.finished);
  add("total", 0, moments.finished);
  if (times.empty()) {
    throw Error(
        "neither systemd nor the kernel's log tells when this boot's stages ended. Run this as root.");
  }
  return times;
}

std::size_t count_in_kernel_log(const Machine& machine, const std::string& pattern) {
  const Pattern wanted(pattern);
  if (const auto problem = wanted.problem()) {
    throw InputError("{}", *problem);
  }
  const std::vector<LogMessage> messages = log_messages(read_kernel_log(machine));
  if (messages.empty()) {
    throw Error("the kernel's log is empty, or only root may read it.");
  }
  return std::ranges::count_if(messages, [&](const LogMessage& message) {
    if (pattern.empty()) {
      return is_alarm(message.text);
    }
    bool matches = false;
    wanted.for_each_match(message.text, [&](const Match& /*match*/) { matches = true; });
    return matches;
  });
}

std::optional<PowerSource> find_power_source(const Machine& machine) {
  if (has_rapl(machine)) {
    return PowerSource::rapl;
  }
  return battery_watts(machine) ? std::optional(PowerSource::battery) : std::nullopt;
}

double idle_watts(const Machine& machine, PowerSource source, Duration length) {
  return source == PowerSource::rapl ? rapl_watts(machine, length) : mean_battery_watts(machine, length);
}

std::optional<double> read_uptime(const Machine& machine) {
  const Strings fields = split(machine.fact("/proc/uptime").value_or(""));
  return fields.empty() ? std::nullopt : to_double(fields[0]);
}

}  // namespace bootsift
