#include "machine/kbuild/worktree.hpp"

namespace bootsift {
namespace {

constexpr std::string_view reading_changes = "read the uncommitted changes";

void require_modest_size(const fs::path& top, const Strings& paths) {
  constexpr std::uint64_t most_mebibytes = 32;
  std::uint64_t total = 0;
  std::pair<std::uint64_t, std::string> largest;
  for (const auto& path : paths) {
    const bool is_file = has_entry(top / path) && fs::is_regular_file(fs::symlink_status(top / path));
    const std::uint64_t size = is_file ? size_of(top / path) : 0;
    total += size;
    largest = std::max(largest, {size, path});
  }
  if (total > most_mebibytes * mebibyte) {
    throw InputError(
        "the changed and new files come to {} MiB, and a run takes at most {}. The largest is {}. Commit "
        "them, "
        "or list those that are no source in .git/info/exclude.",
        total / mebibyte, most_mebibytes, printable(largest.second));
  }
}

}  // namespace

Strings uncommitted_paths(git_repository* repository, bool with_untracked) {
  git_index* opened = nullptr;
  if (git_repository_index(&opened, repository) < 0) {
    throw InputError(
        "cannot read the repository's index: {}. If it is split, run `git update-index --no-split-index`; if "
        "it "
        "is sparse, `git sparse-checkout reapply --no-sparse-index`.",
        git_reason());
  }
  const std::shared_ptr<git_index> index(opened, git_index_free);
  git_status_options options = GIT_STATUS_OPTIONS_INIT;
  options.flags = GIT_STATUS_OPT_EXCLUDE_SUBMODULES;
  if (with_untracked) {
    options.flags |= GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS;
  }
  const auto list =
      git_make(reading_changes, git_status_list_free, git_status_list_new, repository, &options);
  Strings paths;
  for (std::size_t position = 0; position < git_status_list_entrycount(list.get()); ++position) {
    const git_status_entry* const change = git_status_byindex(list.get(), position);
    const std::string path =
        (change->head_to_index != nullptr ? change->head_to_index : change->index_to_workdir)->new_file.path;
    const git_index_entry* const entry = git_index_get_bypath(index.get(), path.c_str(), 0);
    const bool is_left_out = change->status == GIT_STATUS_WT_DELETED && entry != nullptr &&
                             (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE) != 0;
    const bool is_nested_repository = path.ends_with('/');
    if (!is_left_out && !is_nested_repository) {
      paths.push_back(path);
    }
  }
  return paths;
}

std::string worktree_patch(git_repository* repository, git_tree* head, Strings paths) {
  if (paths.empty()) {
    return "";
  }
  require_modest_size(git_repository_workdir(repository), paths);
  std::vector<char*> names;
  for (auto& path : paths) {
    names.push_back(path.data());
  }
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS | GIT_DIFF_SHOW_BINARY |
                  GIT_DIFF_SHOW_UNTRACKED_CONTENT | GIT_DIFF_DISABLE_PATHSPEC_MATCH;
  options.pathspec = {names.data(), names.size()};
  // The repository's diff.noprefix, diff.context and core.abbrev must not shape it.
  options.old_prefix = "a/";
  options.new_prefix = "b/";
  options.context_lines = 3;
  options.id_abbrev = GIT_OID_HEXSZ;
  // An ignored file is among the paths only if it was added by force. This rule is kept in memory.
  git_check(git_ignore_add_rule(repository, "!*"), reading_changes);
  const auto diff =
      git_make(reading_changes, git_diff_free, git_diff_tree_to_workdir, repository, head, &options);
  git_check(git_ignore_clear_internal_rules(repository), reading_changes);
  git_buf text = GIT_BUF_INIT;
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owner(&text, git_buf_dispose);
  git_check(git_diff_to_buf(&text, diff.get(), GIT_DIFF_FORMAT_PATCH), reading_changes);
  return {text.ptr, text.size};
}

}  // namespace bootsift
