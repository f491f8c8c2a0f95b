#pragma once

#include "core/kernel/trial_line.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Whether any module is loaded now.
bool uses_modules(const Machine& machine);

/// The kconfig of an installed kernel or of the running one, if the machine has it.
std::optional<std::string> kconfig_of(const Machine& machine, const std::string& release);

/// Why a kernel would run without its modules, if it is known to have some and they are not installed.
/// Of a kernel that has no kconfig, that is only known once it is running.
std::optional<std::string> missing_modules(const Machine& machine, const Home& home,
                                           const std::string& release);

}  // namespace bootsift
