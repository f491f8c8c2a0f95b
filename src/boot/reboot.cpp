#include "boot/reboot.hpp"

#include "plan/shell.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {

void request_reboot(const Machine& machine, const BootSettings& settings, const Origin& origin) {
  if (settings.reboot.empty() && !machine.is_real()) {
    return;
  }
  Command command = machine.runs_systemd() ? tool({"systemctl", "reboot"}) : tool({"reboot"});
  if (!settings.reboot.empty()) {
    command = plan_command(origin, settings.reboot, {}, 5min);
    command.directory = is_present(command.directory) ? command.directory : "/";
  }
  // Either would skip the boot loader, and leave the one-shot for some later boot.
  command.environment.insert({{"SYSTEMCTL_SKIP_AUTO_KEXEC", "1"}, {"SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT", "1"}});
  command.uninterruptible = true;
  command.leave_background = true;
  // The shutdown that it starts may kill it.
  if (const Outcome outcome = run(command);
      !outcome.succeeded() && outcome.end != Outcome::End::signalled && stop_signal() == 0) {
    throw Error("cannot reboot: `{}` {}",
                settings.reboot.empty() ? join(command.arguments, " ") : settings.reboot, outcome.describe());
  }
}

}  // namespace bootsift
