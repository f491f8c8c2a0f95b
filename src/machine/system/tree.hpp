#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

/// Removes a directory that bootsift made, with all that is in it. It follows no link and enters no mount:
/// whatever is mounted there is someone else's, and stays with the directories that lead to it.
void remove_tree(const fs::path& top);

/// Makes `to` a copy of a file, a link or a directory with all that is in it. Links stay links. Modes and
/// times are kept whatever the umask, and owners where this user may set them.
void copy_tree(const fs::path& from, const fs::path& to);

}  // namespace bootsift
