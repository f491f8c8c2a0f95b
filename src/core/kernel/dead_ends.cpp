#include "core/kernel/dead_ends.hpp"

#include <fmt/format.h>

#include "core/kernel/sysctl.hpp"

namespace bootsift {
namespace {

/// For the switches of systemd and dracut, which a bare name turns on.
bool is_switched_on(const std::string& word) {
  return !is_one_of(lower_case(word_value(word).value_or("1")), {"0", "no", "n", "false", "f", "off"});
}

/// Any other program may be an init, or a wrapper that starts one.
bool is_no_init(const std::string& program) {
  static const Strings programs = split(
      "sh ash bash bash-static rbash csh dash fish ksh mksh sash static-sh tcsh yash zsh busybox toybox "
      "sulogin login getty agetty true false sleep cat env top vi perl halt poweroff reboot shutdown");
  const std::string file = program.substr(program.rfind('/') + 1);
  return file.empty() || is_one_of(file, programs) || file.starts_with("python");
}

/// The boot service is started by multi-user.target, so only a target that includes that one will do.
bool includes_multi_user(const std::string& unit) {
  return is_one_of(unit, {"multi-user.target", "graphical.target", "default.target"}) ||
         matches_glob("runlevel[2-5].target", unit);
}

bool stops_in_initrd(const std::string& word) {
  const std::string name = word_name(word);
  const std::string value = word_value(word).value_or("");
  return is_one_of(name, {"break", "rdbreak", "rd.break", "rd.systemd.break"}) ||
         is_one_of(word, {"rd.emergency", "rd.rescue", "rd.cmdline=ask", "kgdbwait"}) ||
         (name == "rdinit" && value != "/init") ||
         (name == "rd.systemd.unit" && !is_one_of(value, {"initrd.target", "default.target"})) ||
         (name == "rd.systemd.mask" && (value.starts_with("initrd") || value == "sysroot.mount"));
}

bool stops_in_init(const std::string& word) {
  static const Strings modes = split("single s S 0 1 6 emergency rescue recovery softlevel=single");
  static const Strings needed =
      split("sysinit.target basic.target -.mount systemd-remount-fs systemd-remount-fs.service");
  static const Strings endings =
      split("emergency.target rescue.target halt.target poweroff.target reboot.target shutdown.target");
  const std::string name = word_name(word);
  const std::string value = word_value(word).value_or("");
  if (name == "systemd.mask") {
    return includes_multi_user(value) || is_one_of(value, needed) ||
           is_one_of(value, {"bootsift", "bootsift.service"});
  }
  return is_one_of(word, modes) || is_one_of(name, {"systemd.run", "systemd.break"}) ||
         (name == "init" && is_no_init(value)) || (name == "systemd.unit" && !includes_multi_user(value)) ||
         (name == "systemd.wants" && is_one_of(value, endings)) ||
         (name == "systemd.confirm_spawn" && is_switched_on(word));
}

bool discards_writes(const std::string& word) {
  return (word_name(word) == "systemd.volatile" && is_switched_on(word)) ||
         word.starts_with("overlayroot=tmpfs");
}

bool masks_the_way_home(const std::string& word) {
  static const Strings needed =
      split("reboot.target shutdown.target umount.target final.target systemd-reboot systemd-reboot.service");
  const std::string unit = word_value(word).value_or("");
  return word_name(word) == "systemd.mask" && (unit.starts_with("bootsift-") || is_one_of(unit, needed));
}

/// Turning a lock-up detector off is not among these: what the detectors cost is worth measuring.
bool cancels_a_safety_flag(const std::string& word) {
  static const Strings reboots =
      split("kernel/panic kernel/panic_on_oops kernel/softlockup_panic kernel/hardlockup_panic");
  for (const auto& sysctl : sysctls_of_flag(word)) {
    if (is_one_of(sysctl.path, reboots) && kernel_number(sysctl.value) == "0") {
      return true;
    }
  }
  const std::string name = word_name(word);
  const std::string value = word_value(word).value_or("");
  // To initramfs-tools, a `panic=` that is no number asks for a shell.
  return (name == "panic" && !kernel_number(value)) ||
         (is_one_of(name, {"rd.shell", "systemd.crash_shell"}) && is_switched_on(word)) ||
         (name == "systemd.crash_reboot" && !is_switched_on(word)) ||
         (is_one_of(name, {"rd.emergency", "systemd.crash_action"}) && value != "reboot") ||
         (is_one_of(name, {"rd.timeout", "watchdog.open_timeout"}) && kernel_number(value) == "0");
}

}  // namespace

std::optional<std::string> dead_end_fault(const std::string& word) {
  if (word.starts_with("bootsift.")) {
    return fmt::format("'{}' is bootsift's own, and in a config would derail the run. Remove it.", word);
  }
  if (stops_in_initrd(word) || stops_in_init(word)) {
    return fmt::format(
        "with '{}' a boot never reaches bootsift's service, so nothing is measured. Remove it.", word);
  }
  if (discards_writes(word)) {
    return fmt::format("with '{}' a trial cannot keep its results. Remove it.", word);
  }
  if (masks_the_way_home(word) || cancels_a_safety_flag(word)) {
    return fmt::format("'{}' could leave a trial waiting for a person. Remove it.", word);
  }
  return std::nullopt;
}

}  // namespace bootsift
