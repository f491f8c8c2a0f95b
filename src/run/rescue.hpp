#pragma once

#include "plan/plan.hpp"
#include "system/machine.hpp"

namespace bootsift {

/// Disarming and going home when the state cannot be read or written. All that this needs is kept in a
/// small file of its own, the ticket, whose removal needs no disk space.

void write_ticket(const Machine& machine, const Plan& plan);
void remove_ticket(const Machine& machine);

/// The boot settings of the run that last armed, if the ticket is there and sound.
std::optional<Plan> read_ticket(const Machine& machine);

/// Disarms the ticket's loader or, without a ticket, the one that boots this machine, if any.
void disarm_without_state(const Machine& machine);

bool is_in_trial(const Machine& machine);

}  // namespace bootsift
