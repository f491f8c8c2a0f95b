#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

/// Brings what an earlier release stored up to this one, if this user owns it: closes what it left open to
/// other users, and converts the state file. While an earlier release is still at work, the conversion waits
/// for a later command. Call this before taking the lock. Returns whether anything was closed.
bool upgrade_state(const Machine& machine);

}  // namespace bootsift
