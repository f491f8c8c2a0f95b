#pragma once

#include "core/kernel/kernel.hpp"
#include "core/kernel/package.hpp"
#include "machine/packages/loose_kernel.hpp"

namespace bootsift {

/// Reads each archive to its end, several at a time, and writes nothing. A bad one is an InputError.
std::vector<KernelContents> survey_archives(const std::vector<fs::path>& archives);

/// `path` is what the plan named: the build tree, or the image.
KernelContents survey_loose_kernel(const LooseKernel& kernel, const fs::path& path);

/// Leaves `vmlinuz` and `release` in an empty directory and, where the kernel has them, `config` and
/// `modules`. One that is damaged, or is no longer what it was at `start`, is an InputError.
void unpack_kernel(const ReadyMade& kernel, const fs::path& directory);

}  // namespace bootsift
