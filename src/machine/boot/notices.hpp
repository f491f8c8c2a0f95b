#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

/// Neither of these throws: a notice that cannot be given must not stop a run.

/// Writes to the terminal of everyone who is logged in. Does nothing under `--root`.
void tell_everyone(const Machine& machine, const std::string& message);

/// Sets what a login shows until the next reboot.
void set_login_notice(const Machine& machine, const std::string& message);

}  // namespace bootsift
