#pragma once

#include <memory>

#include "core/model/candidates.hpp"
#include "machine/system/files.hpp"

struct git_repository;

namespace bootsift {

/// The user's git repository, which is only ever read. It may belong to anyone: libgit2 runs no hooks or
/// filters.
class Repository {
 public:
  explicit Repository(const fs::path& directory);

  /// The full id of a commit. An unknown revision is an InputError.
  [[nodiscard]] std::string resolve(const std::string& revision) const;

  /// The commits that `bad` has and `good` lacks, and their merge bases if `good` is no ancestor. With
  /// `paths`, only those that change one of them are kept, and the bad end.
  [[nodiscard]] Candidates history(const std::string& good, const std::string& bad,
                                   const Strings& paths) const;

  /// Makes `directory` a repository of its own that borrows this one's objects, and leaves exactly `commit`
  /// there. Files that are already right keep their times, so builds are incremental.
  void check_out(const std::string& commit, const fs::path& directory) const;

 private:
  std::shared_ptr<git_repository> repository_;
};

}  // namespace bootsift
