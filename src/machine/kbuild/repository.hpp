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
  /// A kind that cannot be read is an InputError, with the git command that mends it.
  explicit Repository(const fs::path& directory);

  /// The full id of a commit. An unknown revision is an InputError.
  [[nodiscard]] std::string resolve(const std::string& revision) const;

  /// The commits that `bad` has and `good` lacks, and their merge bases if `good` is no ancestor. With
  /// `paths`, only those that change one of them are kept, and the bad end. Where a shallow clone cuts a
  /// branch short, the first missing commit is among them, with no author, so that its child is not blamed
  /// for it.
  [[nodiscard]] Candidates history(const std::string& good, const std::string& bad,
                                   const Strings& paths) const;

  /// A file or a directory.
  [[nodiscard]] bool has_path(const std::string& commit, const std::string& path) const;
  [[nodiscard]] std::optional<std::string> file_at(const std::string& commit, const std::string& path) const;

  /// What a commit changes against its first parent, with whole functions as context.
  [[nodiscard]] std::string diff_of(const std::string& commit) const;

  /// Whether this is HEAD, or the branch that is checked out.
  [[nodiscard]] bool is_checked_out(const std::string& revision) const;

  /// Untracked files do not count.
  [[nodiscard]] bool has_uncommitted_changes() const;

  /// As a patch against HEAD, with the new files that are not ignored. Empty if there are none.
  [[nodiscard]] std::string uncommitted_changes() const;

  /// The directories that hold its objects: its own, and all that it borrows from.
  [[nodiscard]] Strings object_directories() const;

  /// Git's list of the commits whose parents were not fetched. Nothing unless the clone is shallow.
  [[nodiscard]] std::optional<std::string> shallow_list() const;

 private:
  std::shared_ptr<git_repository> repository_;
};

}  // namespace bootsift
