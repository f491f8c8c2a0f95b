#pragma once

#include <git2.h>

#include <memory>

#include "core/base/error.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// What the files that use libgit2 share. Not for other folders: libgit2 is linked privately.

/// Sets libgit2 up, once, so that it reads no user's or system's settings.
void start_libgit2();

std::string git_reason();

/// Throws "cannot ACTION: " and libgit2's reason, if `result` is an error.
void git_check(int result, std::string_view action);

/// Calls a libgit2 function whose first parameter receives an object, and owns the result.
template <typename Object, typename... Parameters, typename... Arguments>
std::shared_ptr<Object> git_make(std::string_view action, void (*release)(Object*),
                                 int (*make)(Object**, Parameters...), Arguments... arguments) {
  Object* object = nullptr;
  git_check(make(&object, arguments...), action);
  return {object, release};
}

git_oid oid_of(const std::string& id);
std::string id_of(const git_oid* oid);

std::shared_ptr<git_commit> commit_at(git_repository* repository, const git_oid& oid);

/// Null if the repository lacks it.
std::shared_ptr<git_commit> find_commit(git_repository* repository, const git_oid& oid);

/// As the commit itself names them. Since 1.7, libgit2 hides those that a shallow clone lacks.
std::vector<git_oid> parents_of(const git_commit* commit);

std::string_view content_of(const git_blob* blob);

/// The program git, for what libgit2 does not do: mail and patches. It too reads nobody's settings.
Command git_command(const fs::path& directory, const Strings& arguments);

}  // namespace bootsift
