#pragma once

#include <memory>

#include "machine/system/files.hpp"

struct git_repository;

namespace bootsift {

/// What is to be built: a commit, and the tree that its patches make of it.
struct Revision {
  std::string commit;
  std::string tree;
  /// The names of the patches that the commit already holds.
  Strings passed_over;
};

/// A repository of bootsift's own, which borrows the objects of the user's and never writes there. No git
/// setting of the user's, or of root's, has any effect on it.
class SourceTree {
 public:
  /// Makes `directory` such a repository if it is not one yet. It is also where the checkout goes.
  /// Patched trees of earlier times may be dropped.
  SourceTree(const fs::path& users_repository, fs::path directory);

  /// Reverts commits as `git revert` would, a merge against its first parent. Then applies the patches in
  /// these files as `git am` would, without a checkout. One that the tree already holds is passed over. One
  /// that does not apply is a BuildFault. Each file holds one diff, after a line that names it.
  [[nodiscard]] Revision revision_of(const std::string& commit, const Strings& reverts,
                                     const std::vector<fs::path>& patches) const;

  /// Leaves exactly the revision's files. Those that are already right keep their times.
  void check_out(const Revision& revision) const;
  void remove_checkout() const;

  /// The paths that differ between two trees. Nothing if either is not here.
  [[nodiscard]] std::optional<Strings> changed_paths(const std::string& tree, const std::string& other) const;

  [[nodiscard]] bool has_file(const std::string& tree, const std::string& path) const;

  /// The text of each Kconfig file, by its path.
  [[nodiscard]] std::map<std::string, std::string> kconfig_files(const std::string& tree) const;

  /// Writes a git pack with all that `tree` needs, less what `held` has, if that is a tree that is known
  /// here.
  void write_pack(const std::string& tree, const std::string& held, const fs::path& file) const;

 private:
  fs::path directory_;
  std::shared_ptr<git_repository> repository_;
};

}  // namespace bootsift
