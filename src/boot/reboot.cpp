#include "boot/reboot.hpp"

#include "boot/kexec_loader.hpp"
#include "plan/shell.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

/// Debian's kexec-tools can load a kernel during every shutdown, with the command line that is running.
bool loads_kernel_at_shutdown(const Machine& machine) {
  std::string settings = machine.fact("/etc/default/kexec").value_or("");
  for (const auto& name : machine.list("/etc/default/kexec.d")) {
    settings += "\n" + machine.fact("/etc/default/kexec.d/" + name).value_or("");
  }
  bool loads = false;
  for (const auto& line : split(settings, "\n")) {
    if (const Strings words = split(line, " \t=\"'"); words.size() > 1 && words[0] == "LOAD_KEXEC") {
      loads = words[1] == "true";
    }
  }
  return loads;
}

/// A kexec would skip the boot loader, and leave the one-shot for some later boot.
void rule_out_kexec(const Machine& machine) {
  if (find_program("kexec")) {
    unload_kexec(machine);
  }
  if (loads_kernel_at_shutdown(machine)) {
    // The shutdown script removes it.
    write_file(machine.path("/no-kexec-reboot"), "");
  }
}

Strings system_reboot(const Machine& machine, bool by_kexec) {
  if (machine.runs_systemd()) {
    return {"systemctl", by_kexec ? "kexec" : "reboot"};
  }
  return by_kexec ? Strings{"kexec", "-e"} : Strings{"reboot"};
}

}  // namespace

void request_reboot(const Machine& machine, const BootSettings& settings, const Origin& origin) {
  const bool by_kexec = holds_kexec_trial(machine);
  // The plan's own `arm` may be a `kexec -l`.
  if (!by_kexec && (settings.method != "command" || settings.reboot.empty())) {
    rule_out_kexec(machine);
  }
  if (settings.reboot.empty() && !machine.is_real()) {
    return;
  }
  Command command = settings.reboot.empty()
                        ? tool(system_reboot(machine, by_kexec))
                        : boot_command(origin, settings.reboot, {{"BOOTSIFT_KEXEC", by_kexec ? "1" : "0"}});
  command.environment.insert({{"SYSTEMCTL_SKIP_AUTO_KEXEC", "1"}, {"SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT", "1"}});
  command.leave_background = true;
  // The shutdown that it starts may kill it.
  if (const Outcome outcome = run(command);
      !outcome.succeeded() && outcome.end != Outcome::End::signalled && stop_signal() == 0) {
    throw Error("cannot reboot: `{}` {}",
                settings.reboot.empty() ? join(command.arguments, " ") : settings.reboot, outcome.describe());
  }
}

}  // namespace bootsift
