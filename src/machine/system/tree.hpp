#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

/// Removes a directory that bootsift made, with all that is in it. It follows no link and enters no mount:
/// whatever is mounted there is someone else's, and stays with the directories that lead to it.
void remove_tree(const fs::path& top);

}  // namespace bootsift
