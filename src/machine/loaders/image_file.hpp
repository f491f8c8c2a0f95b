#pragma once

#include "core/kernel/image.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// Says nothing of an image that cannot be read.
ImageHeader read_image_header(const fs::path& image);

/// May unpack all of it. False for one that cannot be read.
bool is_initrd_cut_short(const fs::path& initrd);

/// Empty for an image that cannot be read.
std::string fingerprint_of(const fs::path& image);

}  // namespace bootsift
