#pragma once

#include "core/kernel/kernel.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// Leaves `vmlinuz` and `release` in an empty directory and, where the kernel has them, `config`, `initrd`
/// and `modules`. One that is damaged, or is no longer what it was at `start`, is an InputError.
void unpack_kernel(const ReadyMade& kernel, const fs::path& directory);

}  // namespace bootsift
