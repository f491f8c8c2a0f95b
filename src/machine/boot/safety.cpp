#include "machine/boot/safety.hpp"

#include <fmt/format.h>

#include "core/kernel/crashes.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/system/watchdog.hpp"

namespace bootsift {
namespace {

/// Why a failure would need a person; nothing if it would not.
using Obstacle = std::optional<std::string>;

/// What the boot writes to /proc/sys, in order. A file hides those of its name in later directories.
Sysctls configured_sysctls(const Machine& machine) {
  std::map<std::string, std::string> by_name;
  for (const auto& top : split("/etc /run /usr/local/lib /usr/lib /lib")) {
    for (const auto& name : machine.list(top + "/sysctl.d")) {
      if (name.ends_with(".conf")) {
        by_name.try_emplace(name, fmt::format("{}/sysctl.d/{}", top, name));
      }
    }
  }
  Sysctls all;
  const auto read = [&](const std::string& file) {
    std::ranges::move(parse_sysctl_file(machine.fact(file).value_or(""), file), std::back_inserter(all));
  };
  for (const auto& [name, file] : by_name) {
    read(file);
  }
  read("/etc/sysctl.conf");
  return all;
}

/// A detector may be missing from the kernel, lack the counter that it needs (as in most virtual machines),
/// or be turned off by a service. This boot is the best witness of those, unless its own line turned it off.
Obstacle idle_detector(const Machine& machine, const std::string& path) {
  const auto booted = sysctls_of_line(parse_words(machine.command_line()));
  const bool line_decides = booted.contains("kernel/watchdog") || booted.contains("kernel/watchdog_thresh") ||
                            (booted.contains(path) && booted.at(path).value == "0");
  const auto state = machine.fact("/proc/sys/" + path);
  if (!state && machine.has("/proc/sys/kernel/ostype")) {
    return "this kernel has no detector for it";
  }
  return state == "0" && !line_decides ? Obstacle(fmt::format("its detector is off (/proc/sys/{})", path))
                                       : std::nullopt;
}

/// What the trials' lines share, and that with each varied word in turn.
std::vector<Words> possible_lines(const LineRecipe& recipe) {
  std::vector<Words> lines{trial_line(recipe, {}, "")};
  for (const auto& word : recipe.varied) {
    lines.push_back(trial_line(recipe, {word}, ""));
  }
  return lines;
}

Obstacle crash_obstacle(const Machine& machine, const LineRecipe& recipe, Crash crash) {
  const Sysctls configured = configured_sysctls(machine);
  for (const auto& line : possible_lines(recipe)) {
    if (auto reason = why_no_reboot(crash, line, configured)) {
      return reason;
    }
  }
  if (crash == Crash::soft_lockup) {
    return idle_detector(machine, "kernel/soft_watchdog");
  }
  if (crash == Crash::hard_lockup) {
    return idle_detector(machine, "kernel/nmi_watchdog");
  }
  return std::nullopt;
}

Obstacle lost_root_obstacle(const Machine& machine, const LineRecipe& recipe) {
  const bool has_dracut = machine.has("/usr/lib/dracut/modules.d/99base") || machine.has("/etc/dracut.conf");
  for (const fs::path settings : {"/etc/mkinitcpio.conf", "/etc/genkernel.conf", "/etc/booster.yaml"}) {
    if (machine.has(settings)) {
      return fmt::format("{}'s initramfs waits at a prompt", settings.stem().string());
    }
  }
  for (const auto& line : possible_lines(recipe)) {
    if (auto reason = why_no_reboot(Crash::panic, line, {})) {
      return reason;
    }
    if (has_dracut && (last_value(line, "rd.shell") != "0" || last_value(line, "rd.emergency") != "reboot")) {
      return "dracut needs rd.shell=0 and rd.emergency=reboot";
    }
  }
  return std::nullopt;
}

Obstacle stuck_boot_obstacle(const Machine& machine, const BootSettings& settings) {
  if (!settings.limits_boot_time()) {
    return "attended = true and grub-default set no time limit";
  }
  if (!machine.runs_systemd()) {
    return "the time limit needs systemd";
  }
  if (!is_among(settings.service, {ServiceChoice::automatic, ServiceChoice::systemd})) {
    return fmt::format("service = \"{}\" installs no time limit", spelling(settings.service));
  }
  return std::nullopt;
}

/// Why bootsift would not be feeding a hardware watchdog in every trial.
Obstacle watchdog_obstacle(const Machine& machine, const BootSettings& settings, const Words& varied) {
  if (!settings.watchdog) {
    return "watchdog = false";
  }
  if (!Watchdog::is_usable(machine)) {
    return "there is no /dev/watchdog that can be stopped again";
  }
  if (Watchdog::is_software(machine)) {
    return "/dev/watchdog is softdog, which freezes with the kernel";
  }
  for (const auto& word : varied) {
    if (word_name(word).ends_with(".nowayout") &&
        !is_one_of(word_value(word).value_or("1"), {"0", "n", "N"})) {
      return fmt::format("with '{}' the watchdog cannot be stopped again, and so is not used", word);
    }
  }
  return std::nullopt;
}

}  // namespace

Words safety_flags(const Machine& machine, const BootSettings& settings, const Words& home,
                   const Words& varied) {
  if (settings.safety_flags) {
    return *settings.safety_flags;
  }
  if (settings.moves_default()) {
    return {};
  }
  // Not hung_task_panic: it cannot tell a hung task from one that waits for a slow disk.
  Words flags = parse_words(
      fmt::format("panic={} oops=panic softlockup_panic=1 nmi_watchdog=panic rd.shell=0 rd.emergency=reboot "
                  "systemd.crash_reboot",
                  settings.panic));
  std::ranges::move(reasserting_flags(flags, home), std::back_inserter(flags));
  if (settings.attended) {
    return flags;
  }
  flags.push_back(fmt::format("rd.timeout={:.0f}", to_seconds(settings.timeout)));
  // The kernel feeds a running watchdog for ever, however stuck the boot. This ends that for every watchdog
  // at once, so one that the firmware started and bootsift does not open would reset a healthy trial.
  if (!watchdog_obstacle(machine, settings, varied) && Watchdog::is_the_only_one(machine)) {
    flags.push_back(fmt::format("watchdog.open_timeout={:.0f}", to_seconds(settings.timeout)));
  }
  return flags;
}

void restore_safety_settings(const Machine& machine, const Words& safety_flags) noexcept {
  Sysctls wanted;
  try {
    wanted = safety_sysctls(safety_flags, parse_words(machine.fact("/proc/cmdline").value_or("")));
  } catch (const std::exception&) {
    return;
  }
  for (const auto& sysctl : wanted) {
    try {
      const fs::path file = machine.path("/proc/sys/" + sysctl.path);
      if (const auto found = read_fact(file); found && !holds_value(sysctl, *found)) {
        write_setting(file, sysctl.value);
      }
    } catch (const std::exception&) {
      continue;  // The others are still worth having.
    }
  }
}

Words timer_masks(const Machine& machine) {
  Words masks;
  for (const auto& name :
       split("apt-daily apt-daily-upgrade dnf-makecache dnf-automatic dnf-automatic-install "
             "dnf5-automatic transactional-update fwupd-refresh man-db plocate-updatedb "
             "mlocate-updatedb fstrim e2scrub_all snapper-timeline anacron")) {
    const std::string link = fmt::format("/systemd/system/timers.target.wants/{}.timer", name);
    if (machine.has("/etc" + link) || machine.has("/usr/lib" + link)) {
      masks.push_back(fmt::format("systemd.mask={}.timer", name));
    }
  }
  return masks;
}

void inspect_survival(const Machine& machine, const BootSettings& settings, const LineRecipe& recipe,
                      Findings& findings) {
  // Failures with the same fate share a line.
  using Failures = std::vector<std::pair<std::string, Obstacle>>;
  const auto list = [&](const Failures& failures) {
    std::map<Obstacle, Strings> by_obstacle;
    for (const auto& [failure, obstacle] : failures) {
      by_obstacle[obstacle].push_back(failure);
    }
    for (const auto& [obstacle, names] : by_obstacle) {
      if (obstacle) {
        findings.not_survived.push_back(join(names, "; ") + ": " + *obstacle);
      } else {
        findings.survived.push_back(join(names, "; "));
      }
    }
  };
  const auto by_reboot = [&](const Obstacle& obstacle) {
    return settings.moves_default() ? "a reboot would only boot it again" : obstacle;
  };
  const auto after = [&](Crash crash) { return by_reboot(crash_obstacle(machine, recipe, crash)); };
  const Obstacle unfed = watchdog_obstacle(machine, settings, recipe.varied);
  const bool started_early = !settings.watchdog_start.empty();
  const Obstacle unstarted = "no watchdog is running by then; see [boot] watchdog_start in docs/safety.md";

  findings.survived.emplace_back("a power cut, if the machine powers on again; a benchmark that hangs");
  list({{"a panic", after(Crash::panic)},
        {"an oops", after(Crash::oops)},
        {"a soft lock-up", after(Crash::soft_lockup)},
        {"a hard lock-up", after(Crash::hard_lockup)},
        {"a root file system that is not found", by_reboot(lost_root_obstacle(machine, recipe))}});
  list({{"emergency mode, or a boot that never finishes", stuck_boot_obstacle(machine, settings)}});
  list({{"a total freeze while measuring", unfed}});
  list({{"a kernel that hangs early in its boot", started_early ? std::nullopt : unstarted}});
  findings.not_survived.emplace_back("a disk that stops answering: it cannot be told from a slow one");

  if (started_early && has_secure_boot(machine)) {
    findings.refusals.emplace_back("under Secure Boot, GRUB cannot start a watchdog. Remove watchdog_start.");
  }
  if (started_early && unfed && settings.watchdog_stop.empty()) {
    findings.refusals.emplace_back(
        "nothing would feed the watchdog that watchdog_start starts, so it would reset "
        "healthy trials. Load its driver at boot, or set watchdog_stop.");
  }
}

}  // namespace bootsift
