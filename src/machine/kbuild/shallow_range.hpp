#pragma once

#include "machine/kbuild/git.hpp"

namespace bootsift {

struct CommitRange {
  /// Of good and bad. None if they share no history.
  std::vector<git_oid> merge_bases;
  /// Those that bad has and good lacks, parents first.
  std::vector<git_oid> commits;
};

/// For a shallow clone, where libgit2's own walk fails at the first parent that is missing. Such a parent is
/// among the commits, unless good is known to have it: it stands for the history that was cut off.
CommitRange shallow_range(git_repository* repository, const git_oid& good, const git_oid& bad);

}  // namespace bootsift
