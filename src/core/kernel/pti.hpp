#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// Whether the words ask for page-table isolation or against it; nothing if they leave it to the kernel.
/// What a kernel makes of mixed words depends on its version, so this is the request and no prediction.
std::optional<bool> pti_requested(const Words& line);

/// Whether isolation is really on. On x86 only the CPU flag tells: sysfs says "Not affected" on an AMD
/// processor even when it is forced on.
std::optional<bool> pti_in_force(const std::string& cpu_flags);

/// The same for arm64, which has no CPU flag for it. `meltdown` is the line in sysfs, and tells only on an
/// affected processor. On the others KASLR often turns isolation on, and only the kernel's log says so.
std::optional<bool> kpti_in_force(std::string_view meltdown, std::string_view kernel_log);

}  // namespace bootsift
