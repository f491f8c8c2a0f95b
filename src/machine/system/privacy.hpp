#pragma once

#include <sys/types.h>

#include "machine/system/files.hpp"

namespace bootsift {

/// The one user, beside root, who may read something. Nothing means root alone.
using Reader = std::optional<uid_t>;

/// Whoever ran this process through sudo.
Reader sudo_user();

/// Whether others may pass through a directory to something inside that they know by name.
enum class Passage { closed, open };

/// Closes a file or a directory to all but its owner, and lets the reader read it through an ACL. Returns
/// false if the reader stays shut out, as on a file system without ACLs. A link is left alone.
bool restrict_to(const fs::path& path, Reader reader, Passage passage = Passage::closed);

/// Each is closed from the moment that it exists. A directory that is already there is left as it is.
void make_private_directory(const fs::path& path, Reader reader, Passage passage = Passage::closed);
void write_private_file(const fs::path& path, std::string_view bytes, Reader reader);

bool is_readable_by_others(const fs::path& path);

}  // namespace bootsift
