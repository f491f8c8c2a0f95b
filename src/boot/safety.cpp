#include "boot/safety.hpp"

#include <fmt/format.h>

#include "boot/efi.hpp"
#include "system/watchdog.hpp"

namespace bootsift {

Words safety_flags(const BootSettings& settings) {
  if (settings.safety_flags) {
    return *settings.safety_flags;
  }
  if (settings.moves_default()) {
    return {};
  }
  Words flags = parse_words(
      fmt::format("panic={} oops=panic softlockup_panic=1 nmi_watchdog=panic hung_task_panic=1 rd.shell=0 "
                  "rd.emergency=reboot systemd.crash_reboot",
                  settings.panic));
  if (!settings.attended) {
    flags.push_back(fmt::format("rd.timeout={:.0f}", to_seconds(settings.timeout)));
    // Without this the kernel would feed a running watchdog for ever, however stuck the boot.
    flags.push_back(fmt::format("watchdog.open_timeout={:.0f}", to_seconds(settings.timeout)));
  }
  return flags;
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

void inspect_survival(const Machine& machine, const BootSettings& settings, Findings& findings) {
  const auto list = [&](bool survives, const std::string& failure, const std::string& remedy) {
    if (survives) {
      findings.survived.push_back(failure);
    } else {
      findings.not_survived.push_back(failure + ": " + remedy);
    }
  };
  const bool has_watchdog = settings.watchdog && Watchdog::is_usable(machine);
  const bool started_early = !settings.watchdog_start.empty();
  list(true, "a power cut, if the machine powers on again; a benchmark that hangs", "");
  list(last_value(safety_flags(settings), "panic").value_or("0") != "0",
       "a panic, an oops or a lock-up; a root file system that is not found",
       settings.moves_default() ? "a reboot would only boot it again" : "safety_flags has no panic=");
  list(machine.runs_systemd() && settings.limits_boot_time(), "emergency mode, or a boot that never finishes",
       settings.limits_boot_time() ? "the time limit needs systemd"
                                   : "attended = true and grub-default set no time limit");
  list(has_watchdog, "a total freeze while measuring",
       settings.watchdog ? "there is no /dev/watchdog that can be stopped again" : "watchdog = false");
  list(started_early, "a kernel that hangs early in its boot",
       "no watchdog is running by then; see [boot] watchdog_start in docs/safety.md");

  if (started_early && has_secure_boot(machine)) {
    findings.refusals.emplace_back("under Secure Boot, GRUB cannot start a watchdog. Remove watchdog_start.");
  }
  if (started_early && !has_watchdog && settings.watchdog_stop.empty()) {
    findings.refusals.emplace_back(
        "nothing would feed the watchdog that watchdog_start starts, so it would reset "
        "healthy trials. Load its driver at boot, or set watchdog_stop.");
  }
}

}  // namespace bootsift
