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

  [[nodiscard]] bool has_file(const std::string& commit, const std::string& path) const;

  /// As a patch against HEAD, with the new files that are not ignored. Empty if there are none.
  [[nodiscard]] std::string uncommitted_changes() const;

  /// The directory that holds its objects.
  [[nodiscard]] fs::path objects() const;

 private:
  std::shared_ptr<git_repository> repository_;
};

}  // namespace bootsift
