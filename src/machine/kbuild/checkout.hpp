#pragma once

#include "machine/kbuild/git.hpp"

namespace bootsift {

/// Makes `directory` hold exactly the tree, byte for byte, beside its own .git, and makes the index say so.
/// Files that are already right keep their times. libgit2's own checkout would leave a nested repository, and
/// miss an edit that kept a file's size and time.
void check_out_exactly(git_repository* repository, const git_tree* tree, const fs::path& directory);

}  // namespace bootsift
