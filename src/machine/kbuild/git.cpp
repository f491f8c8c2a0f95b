#include "machine/kbuild/git.hpp"

#include <array>

namespace bootsift {

void start_libgit2() {
  [[maybe_unused]] static const int initialised = [] {
    git_libgit2_init();
    // After a reboot root has no SUDO_UID, and would be refused an ordinary user's repository.
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    // An object that a power cut left empty would pass for a whole one.
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    // None of these changes how objects and refs are read.
    std::array extensions{"worktreeconfig", "relativeworktrees", "preciousobjects", "partialclone"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    for (const auto level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    return git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, static_cast<ssize_t>(32 * mebibyte));
  }();
}

std::string git_reason() {
  const git_error* const error = git_error_last();
  return error != nullptr ? error->message : "unknown error";
}

void git_check(int result, std::string_view action) {
  if (result < 0) {
    throw Error("cannot {}: {}", action, git_reason());
  }
}

git_oid oid_of(const std::string& id) {
  git_oid oid{};
  git_check(git_oid_fromstr(&oid, id.c_str()), "read a commit id");
  return oid;
}

std::string id_of(const git_oid* oid) { return git_oid_tostr_s(oid); }

std::shared_ptr<git_commit> commit_at(git_repository* repository, const git_oid& oid) {
  return git_make("read a commit", git_commit_free, git_commit_lookup, repository, &oid);
}

std::shared_ptr<git_commit> find_commit(git_repository* repository, const git_oid& oid) {
  git_commit* commit = nullptr;
  const int result = git_commit_lookup(&commit, repository, &oid);
  git_check(result == GIT_ENOTFOUND ? 0 : result, "read a commit");
  return {commit, git_commit_free};
}

std::vector<git_oid> parents_of(const git_commit* commit) {
  constexpr std::string_view key = "parent ";
  std::vector<git_oid> parents;
  for (const auto& line : split(git_commit_raw_header(commit), "\n")) {
    if (line.starts_with(key)) {
      parents.push_back(oid_of(line.substr(key.size())));
    }
  }
  return parents;
}

std::string_view content_of(const git_blob* blob) {
  return {static_cast<const char*>(git_blob_rawcontent(blob)),
          static_cast<std::size_t>(git_blob_rawsize(blob))};
}

Command git_command(const fs::path& directory, const Strings& arguments) {
  Command command = tool({"git"});
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.directory = directory;
  command.environment.insert({{"GIT_CONFIG_NOSYSTEM", "1"},
                              {"GIT_ATTR_NOSYSTEM", "1"},
                              {"GIT_NO_REPLACE_OBJECTS", "1"},
                              {"GIT_CEILING_DIRECTORIES", directory.parent_path().string()}});
  return command;
}

}  // namespace bootsift
