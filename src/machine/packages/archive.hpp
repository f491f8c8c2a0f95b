#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

/// Unpacks a tar file into a directory. Nothing is written outside it, whatever the archive holds. A damaged
/// archive is an InputError.
void unpack_archive(const fs::path& archive, const fs::path& directory);

}  // namespace bootsift
