#pragma once

#include "core/kernel/sysctl.hpp"

namespace bootsift {

/// The failures that a kernel can notice by itself, and turn into a reboot.
enum class Crash { panic, oops, soft_lockup, hard_lockup };

/// Why a kernel booted with this line would not reboot after such a crash. `configured` is what sysctl.d
/// sets later in the boot.
std::optional<std::string> why_no_reboot(Crash crash, const Words& line, const Sysctls& configured);

/// The flags that win back what `sysctl.` flags on the home line take from the safety flags. The kernel
/// applies those last, wherever they stand, so only a later one of their own kind beats them.
Words reasserting_flags(const Words& safety, const Words& home);

/// What the safety flags set, with the value of any flag that follows them on the booted line.
Sysctls safety_sysctls(const Words& safety, const Words& booted);

}  // namespace bootsift
