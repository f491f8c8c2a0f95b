#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/base/error.hpp"
#include "core/model/plan.hpp"
#include "machine/probes/built_ins.hpp"

namespace bootsift {
namespace {

std::string idle_power_text(const Invocation& call) {
  const auto seconds = to_double(call.option("seconds").value_or(""));
  const auto source = from_spelling<PowerSource>(call.option("source").value_or(""));
  constexpr double most_seconds = 86'400;
  if (!seconds || *seconds < 0.01 || *seconds > most_seconds || !source) {
    throw InputError("idle-power needs seconds from 0.01 to {}, and a source: rapl or battery.",
                     most_seconds);
  }
  const Duration length(static_cast<Duration::rep>(*seconds * 1000));
  return fmt::format("power {:.4f} W\n", idle_watts(call.machine, *source, length));
}

Exit print_probe(const Invocation& call) {
  const auto probe = from_spelling<Probe>(call.operands[0]);
  if (!probe) {
    throw InputError("there is no probe '{}'. `bootsift benchmarks` lists them.", call.operands[0]);
  }
  switch (*probe) {
    case Probe::boot_time:
      for (const auto& [stage, seconds] :
           boot_times(call.machine, to_double(call.option("uptime").value_or("")))) {
        print(fmt::format("{} {:.6f} s\n", stage, seconds));
      }
      break;
    case Probe::kernel_log:
      print(
          fmt::format("count {}\n", count_in_kernel_log(call.machine, call.option("pattern").value_or(""))));
      break;
    case Probe::idle_power:
      print(idle_power_text(call));
      break;
  }
  return Exit::done;
}

}  // namespace

CommandSpec probe_command() {
  return {"probe",
          "NAME",
          "",
          {{"uptime", "SECONDS", "when the boot service started"},
           {"pattern", "REGEX", "the messages to count"},
           {"seconds", "SECONDS", "how long to idle"},
           {"source", "METER", "rapl or battery"}},
          print_probe};
}

}  // namespace bootsift
