#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

struct PatchedTree {
  std::string tree;
  /// The names of the patches that were in it already.
  Strings passed_over;
};

/// Applies patches to a tree of the repository in `directory`, and touches no checkout. Each file holds one
/// diff, after a line that names it. One that does not apply is a BuildFault. New objects enter the
/// repository whole and durably.
PatchedTree apply_patches(const fs::path& directory, const std::string& tree,
                          const std::vector<fs::path>& patches);

}  // namespace bootsift
