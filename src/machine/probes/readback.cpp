#include "machine/probes/readback.hpp"

#include <fmt/format.h>

#include "core/kernel/kernel.hpp"
#include "core/kernel/log_complaints.hpp"
#include "core/kernel/pti.hpp"
#include "core/kernel/sysctl.hpp"
#include "machine/probes/facts.hpp"

namespace bootsift {
namespace {

std::optional<std::string> sysctl_not_in_force(const Machine& machine, const Sysctl& asked) {
  const std::string file = "/proc/sys/" + asked.path;
  const auto found = is_trigger(asked.path) ? std::nullopt : machine.fact(file);
  if (found && holds_value(asked, *found)) {
    return std::nullopt;
  }
  if (is_sysctl_flag(asked.source)) {
    if (is_older(machine.release(), "5.8")) {
      return fmt::format("'{}' is ignored by kernels before 5.8", asked.source);
    }
    if (boost::system::error_code absent; !fs::is_regular_file(machine.path(file), absent)) {
      return fmt::format("'{}' does nothing: this kernel has no {}", asked.source, file);
    }
  }
  if (!found) {
    // It is write-only, and the kernel would have logged a write that failed.
    return std::nullopt;
  }
  return fmt::format("'{}' is not in force: {} is {}, perhaps set by sysctl.d or a tuning service",
                     asked.source, asked.name(), found->empty() ? "empty" : join(split(*found), " "));
}

}  // namespace

std::optional<std::string> flag_not_in_force(const Machine& machine, const Words& flags) {
  const std::string log = flags.empty() ? "" : read_kernel_log(machine);
  for (const auto& word : kernel_words(flags)) {
    if (const auto complaint = complaint_about(word, log)) {
      const std::string message = complaint->substr(0, complaint->find_last_not_of('.') + 1);
      return printable(fmt::format("the kernel did not take '{}', and logged \"{}\"", word, message));
    }
  }
  for (const auto& [path, asked] : sysctls_of_line(flags)) {
    if (const auto reason = sysctl_not_in_force(machine, asked)) {
      return printable(*reason);
    }
  }
  return std::nullopt;
}

std::optional<std::string> sysctls_not_in_force(const Machine& machine, const Sysctls& sysctls) {
  for (const auto& asked : sysctls) {
    if (const auto reason = sysctl_not_in_force(machine, asked)) {
      return printable(*reason);
    }
  }
  return std::nullopt;
}

std::optional<bool> read_pti(const Machine& machine) {
  if (read_architecture(machine) == "aarch64") {
    return kpti_in_force(machine.fact("/sys/devices/system/cpu/vulnerabilities/meltdown").value_or(""),
                         read_kernel_log(machine));
  }
  return pti_in_force(cpu_field(machine.fact("/proc/cpuinfo").value_or(""), "flags"));
}

}  // namespace bootsift
