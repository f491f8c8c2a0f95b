#include "machine/boot/reboot.hpp"

#include <csignal>

#include "core/base/error.hpp"
#include "machine/loaders/kexec_loader.hpp"
#include "machine/loaders/tryboot_loader.hpp"
#include "machine/plan/shell.hpp"
#include "machine/system/signals.hpp"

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
  if (loads_kernel_at_shutdown(machine) && !machine.has("/no-kexec-reboot")) {
    // The shutdown script removes it.
    write_file(machine.path("/no-kexec-reboot"), "");
  }
}

/// One way of asking, and what to call it. The plan's own command is never quoted: it may hold a password.
struct RebootRequest {
  Command command;
  std::string name;
};

RebootRequest system_request(const Strings& arguments) {
  return {tool(arguments), "`" + join(arguments, " ") + "`"};
}

/// An orderly shutdown, as logind would begin it. `systemctl reboot -i` is no use: since systemd 257 even
/// root needs polkit's leave for that, and a server may have no polkit.
RebootRequest past_inhibitors(const std::string& target) {
  return system_request({"systemctl", "start", "--no-block", "--job-mode=replace-irreversibly", target});
}

RebootRequest usual_request(const Machine& machine, const BootSettings& settings, const Origin& origin,
                            bool insists) {
  const bool by_kexec = holds_kexec_trial(machine);
  if (!settings.reboot.empty()) {
    const Variables variables{{"BOOTSIFT_KEXEC", by_kexec ? "1" : "0"},
                              {"BOOTSIFT_TRYBOOT", holds_tryboot_trial(machine) ? "1" : "0"},
                              {"BOOTSIFT_INSIST", insists ? "1" : "0"}};
    return {boot_command(origin, settings.reboot, variables), "the plan's `reboot` command"};
  }
  if (!machine.runs_systemd()) {
    return system_request(by_kexec ? Strings{"kexec", "-e"} : Strings{"reboot"});
  }
  if (insists) {
    // Any argument for the firmware is in place from the earlier tries.
    return past_inhibitors(by_kexec ? "kexec.target" : "reboot.target");
  }
  Strings arguments{"systemctl", by_kexec ? "kexec" : "reboot"};
  if (holds_tryboot_trial(machine)) {
    arguments.emplace_back("--reboot-argument=0 tryboot");
  }
  return system_request(arguments);
}

/// For a machine that would otherwise stay in a trial. The second stops no service, but unmounts or syncs.
std::vector<RebootRequest> last_resorts(const Machine& machine) {
  if (machine.runs_systemd()) {
    return {past_inhibitors("reboot.target"), system_request({"systemctl", "reboot", "--force"})};
  }
  return {system_request({"reboot"}), system_request({"reboot", "-f"})};
}

/// Returns why it was refused, if it was.
std::optional<std::string> ask(RebootRequest request) {
  Command& command = request.command;
  command.environment.insert({{"SYSTEMCTL_SKIP_AUTO_KEXEC", "1"}, {"SYSTEMCTL_SKIP_AUTO_SOFT_REBOOT", "1"}});
  command.leave_background = true;
  try {
    // The shutdown that it starts may kill it.
    const Outcome outcome = run(command);
    const bool is_going_down = outcome.end == Outcome::End::signalled || stop_signal() == SIGTERM;
    return outcome.succeeded() || is_going_down ? std::nullopt
                                                : std::optional(request.name + " " + outcome.describe());
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

void request_reboot(const Machine& machine, const BootSettings& settings, const Origin& origin,
                    Destination destination, const std::function<void(const std::string&)>& say) {
  constexpr int retries = 7;
  // The plan's own `arm` may be a `kexec -l`.
  if (!holds_kexec_trial(machine) && (settings.method != Method::command || settings.reboot.empty())) {
    rule_out_kexec(machine);
  }
  if (settings.reboot.empty() && !machine.is_real()) {
    return;
  }
  // About four minutes in all, which lets an upgrade or a backup finish. Under `--root` none is running.
  Duration wait = machine.is_real() ? 2s : 50ms;
  auto refusal = ask(usual_request(machine, settings, origin, false));
  for (int retry = 1; refusal && retry <= retries; ++retry, wait *= 2) {
    say(fmt::format("the reboot was refused: {}. Asking again in {}", *refusal, format_duration(wait)));
    sleep_for(wait);
    const bool is_last = retry == retries;
    refusal = ask(usual_request(machine, settings, origin, is_last));
  }
  if (!refusal) {
    return;
  }
  if (destination == Destination::home && machine.is_real()) {
    for (const auto& request : last_resorts(machine)) {
      say(fmt::format("the reboot is still refused, and the machine must leave its trial. Trying {}",
                      request.name));
      if (!ask(request)) {
        return;
      }
    }
  }
  throw Error("cannot reboot: {}", *refusal);
}

}  // namespace bootsift
