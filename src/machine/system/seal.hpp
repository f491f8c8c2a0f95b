#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

/// A file that bootsift puts among the owner's, such as a unit, ends in a comment that holds its digest. So
/// the file itself records who made it, even once the state is gone, and one that the owner wrote or has
/// edited is never taken for bootsift's.

/// For formats in which `#` starts a comment.
std::string sealed(const std::string& text);

bool is_sealed(const fs::path& file);

/// Something is there that bootsift must neither replace nor remove.
inline bool is_owners(const fs::path& file) { return has_entry(file) && !is_sealed(file); }

}  // namespace bootsift
