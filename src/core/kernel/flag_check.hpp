#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// Why a flag is known to crash the kernel, to do nothing, to keep a boot from reaching bootsift, or to keep
/// the machine from getting home. `architecture` is as `uname -m` gives it, or "unknown".
std::optional<std::string> flag_fault(const std::string& word, const std::string& architecture);

/// The flags without those that only ask for what this CPU gets anyway.
Words effective_flags(const Words& flags, bool has_meltdown);

}  // namespace bootsift
