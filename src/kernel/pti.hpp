#pragma once

#include "kernel/words.hpp"

namespace bootsift {

/// Whether the words ask for page-table isolation or against it; nothing if they leave it to the kernel.
/// What a kernel makes of mixed words depends on its version, so this is the request and no prediction.
std::optional<bool> pti_requested(const Words& line);

/// Whether isolation is really on. On x86 only the CPU flag tells: sysfs says "Not affected" on an AMD
/// processor even when it is forced on.
std::optional<bool> pti_in_force(const std::string& cpu_flags);

}  // namespace bootsift
