#pragma once

#include "core/kernel/sysctl.hpp"
#include "core/kernel/words.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Why one of these flags is not in force, although it is on this boot's command line: the kernel's log
/// rejects it, or the sysctl that it sets holds something else. One sentence, with no full stop.
std::optional<std::string> flag_not_in_force(const Machine& machine, const Words& flags);

/// The same for sysctls that were set after the boot.
std::optional<std::string> sysctls_not_in_force(const Machine& machine, const Sysctls& sysctls);

/// Whether page-table isolation is on in this boot, if that can be told.
std::optional<bool> read_pti(const Machine& machine);

}  // namespace bootsift
