#pragma once

#include "core/kernel/image.hpp"

namespace bootsift {

/// Whether an initrd of this size ends in the middle of an archive. It follows plain cpio archives, as hold
/// microcode, and then one packed with gzip, zstd or xz. What it does not know is taken to be whole.
bool is_initrd_cut_short(const ImageReader& initrd, std::uint64_t size);

}  // namespace bootsift
