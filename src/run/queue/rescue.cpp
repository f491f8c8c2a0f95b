#include "run/queue/rescue.hpp"

#include "core/base/error.hpp"
#include "core/kernel/trial_line.hpp"
#include "core/state/codec.hpp"
#include "machine/adopt/adoption.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/grub/grub_setup.hpp"
#include "machine/loaders/loader.hpp"
#include "machine/loaders/tryboot_loader.hpp"
#include "machine/system/mounts.hpp"

namespace bootsift {
namespace {

fs::path ticket_file(const Machine& machine) { return machine.state_directory() / "ticket.json"; }
fs::path left_trial_file(const Machine& machine) { return machine.state_directory() / "left-trial"; }

}  // namespace

void write_ticket(const Machine& machine, const Ticket& ticket) {
  write_if_changed(ticket_file(machine), encode_ticket(ticket), 0600);
}

void remove_ticket(const Machine& machine) { remove_file(ticket_file(machine)); }

std::optional<Ticket> read_ticket(const Machine& machine) {
  try {
    require_private(machine.state_directory());
    require_private(ticket_file(machine));
    return decode_ticket(read_file(ticket_file(machine)));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

Disarmed disarm_without_state(const Machine& machine) {
  if (const auto ticket = read_ticket(machine)) {
    return disarm_and_confirm(*make_loader(machine, ticket->boot, ticket->origin));
  }
  if (is_left_unmounted(machine, "/boot")) {
    throw Error("/boot is not mounted, so the boot loader's files cannot be read. Mount it.");
  }
  std::vector methods{Method::kexec};
  if (find_grub_directory(machine)) {
    methods.insert(methods.end(), {Method::grub, Method::grub_default});
  }
  if (!machine.list(efi_variables).empty()) {
    methods.insert(methods.end(), {Method::systemd_boot, Method::efi});
  }
  if (find_pi_firmware(machine)) {
    methods.push_back(Method::tryboot);
  }
  for (const Method method : methods) {
    disarm_and_confirm(*make_loader(machine, {.method = method}, {}));
  }
  return Disarmed::read_back;
}

bool has_left_trial(const Machine& machine) {
  return read_fact(left_trial_file(machine)) == booted_marker(machine);
}

bool leave_trial(const Machine& machine) {
  const auto marker = booted_marker(machine);
  if (!marker || has_left_trial(machine)) {
    return false;
  }
  try {
    write_file(left_trial_file(machine), *marker, 0600);
    return true;
  } catch (const Error&) {
    // With no record, a reboot is safe only if something else shows that this trial will not come back.
    const MenuEntry home = default_entry(machine);
    return ::unlink(ticket_file(machine).c_str()) == 0 ||
           (!home.image.empty() && !last_value(home.options, marker_name));
  }
}

}  // namespace bootsift
