#pragma once

#include "machine/kbuild/git.hpp"

namespace bootsift {

/// The paths at which the index or the working tree differs from HEAD. Ignored files, submodules and what a
/// sparse checkout leaves out do not count.
Strings uncommitted_paths(git_repository* repository, bool with_untracked);

/// A patch that makes those paths of `head` what they are in the working tree. Too much is an InputError.
std::string worktree_patch(git_repository* repository, git_tree* head, Strings paths);

}  // namespace bootsift
