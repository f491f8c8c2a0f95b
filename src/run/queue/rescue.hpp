#pragma once

#include "core/model/boot_request.hpp"
#include "core/model/stored_plan.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {

/// Disarming and going home when the state cannot be read or written. All that this needs is kept in a
/// small file of its own, the ticket, whose removal needs no disk space. It is there from the first arming
/// until the boot set-up is known to be back as it was.

void write_ticket(const Machine& machine, const Ticket& ticket);
void remove_ticket(const Machine& machine);

/// The boot settings of the run that last armed, if the ticket is there and sound.
std::optional<Ticket> read_ticket(const Machine& machine);

/// Disarms the ticket's loader or, without a ticket, every one that this machine has. Throws an Error if
/// something is still armed, or if that cannot be read.
Disarmed disarm_without_state(const Machine& machine);

/// Notes that bootsift is done with this trial boot, and whether that is news. Only the first caller may
/// reboot for it, so that not even a one-shot that is stuck can make a loop.
bool leave_trial(const Machine& machine);
bool has_left_trial(const Machine& machine);

}  // namespace bootsift
