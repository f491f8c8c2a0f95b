#include "core/kernel/crashes.hpp"

#include <fmt/format.h>

namespace bootsift {
namespace {

/// A sysctl that must not be zero, and the flag that sees to it; none if it is on by default.
struct Prerequisite {
  std::string path;
  std::string flag;
};

std::vector<Prerequisite> prerequisites_of(Crash crash) {
  const Prerequisite reboot{"kernel/panic", "panic="};
  const Prerequisite detectors{"kernel/watchdog"};
  const Prerequisite threshold{"kernel/watchdog_thresh"};
  switch (crash) {
    case Crash::oops:
      return {reboot, {"kernel/panic_on_oops", "oops=panic"}};
    case Crash::soft_lockup:
      return {reboot,
              {"kernel/softlockup_panic", "softlockup_panic=1"},
              detectors,
              threshold,
              {"kernel/soft_watchdog"}};
    case Crash::hard_lockup:
      return {reboot,
              {"kernel/hardlockup_panic", "nmi_watchdog=panic"},
              detectors,
              threshold,
              {"kernel/nmi_watchdog"}};
    case Crash::panic:
      break;
  }
  return {reboot};
}

}  // namespace

std::optional<std::string> why_no_reboot(Crash crash, const Words& line, const Sysctls& configured) {
  const auto from_line = sysctls_of_line(line);
  for (const auto& [path, flag] : prerequisites_of(crash)) {
    const auto set = from_line.find(path);
    if (set == from_line.end() && !flag.empty()) {
      return "safety_flags has no " + flag;
    }
    if (set != from_line.end() && kernel_number(set->second.value) == "0") {
      return fmt::format("'{}' is on a trial's command line", set->second.source);
    }
    if (const auto later = last_assignment(configured, path); later && kernel_number(later->value) == "0") {
      return fmt::format("{} sets {} = 0{}", later->source, later->name(),
                         flag.empty() ? "" : ", which holds until bootsift starts");
    }
  }
  const bool needs_detector = crash == Crash::soft_lockup || crash == Crash::hard_lockup;
  if (needs_detector && last_value(line, "nohz_full")) {
    return "the CPUs in nohz_full= are not watched";
  }
  return std::nullopt;
}

Words reasserting_flags(const Words& safety, const Words& home) {
  const auto at_home = sysctls_of_line(home);
  Words flags;
  for (const auto& [path, wanted] : sysctls_of_line(safety)) {
    if (const auto rival = at_home.find(path);
        rival != at_home.end() && is_sysctl_flag(rival->second.source)) {
      flags.push_back(fmt::format("sysctl.{}={}", wanted.name(), wanted.value));
    }
  }
  return flags;
}

Sysctls safety_sysctls(const Words& safety, const Words& booted) {
  const auto following = sysctls_of_line({std::ranges::search(booted, safety).end(), booted.end()});
  Sysctls wanted;
  for (const auto& [path, sysctl] : sysctls_of_line(safety)) {
    wanted.push_back(following.contains(path) ? following.at(path) : sysctl);
  }
  return wanted;
}

}  // namespace bootsift
