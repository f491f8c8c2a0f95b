#include "machine/kbuild/repository.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/model/contraction.hpp"
#include "machine/kbuild/git.hpp"
#include "machine/kbuild/shallow_range.hpp"
#include "machine/kbuild/worktree.hpp"

namespace bootsift {
namespace {

/// The id of what each path holds in a commit; empty where it holds nothing.
Strings contents_at(git_commit* commit, const Strings& paths) {
  const auto tree = git_make("read a tree", git_tree_free, git_commit_tree, commit);
  Strings ids;
  for (const auto& path : paths) {
    git_tree_entry* entry = nullptr;
    const bool found = git_tree_entry_bypath(&entry, tree.get(), join(split(path, "/"), "/").c_str()) == 0;
    ids.push_back(found ? id_of(git_tree_entry_id(entry)) : "");
    git_tree_entry_free(entry);
  }
  return ids;
}

/// A merge changes the paths only if it differs there from every parent.
bool changes_paths(git_repository* repository, git_commit* commit, const Strings& paths) {
  const Strings own = contents_at(commit, paths);
  return std::ranges::none_of(parents_of(commit), [&](const git_oid& parent) {
    const auto before = find_commit(repository, parent);
    return before && contents_at(before.get(), paths) == own;
  });
}

CommitRange complete_range(git_repository* repository, const git_oid& good, const git_oid& bad) {
  git_oidarray found{};
  const int search = git_merge_bases(&found, repository, &good, &bad);
  git_check(search == GIT_ENOTFOUND ? 0 : search, "find the history that good and bad share");
  CommitRange range{.merge_bases = {found.ids, found.ids + found.count}};
  git_oidarray_dispose(&found);

  const auto walk = git_make("walk the history", git_revwalk_free, git_revwalk_new, repository);
  git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
  git_check(git_revwalk_push(walk.get(), &bad), "walk the history");
  git_check(git_revwalk_hide(walk.get(), &good), "walk the history");
  git_oid next{};
  int result = 0;
  while ((result = git_revwalk_next(&next, walk.get())) == 0) {
    range.commits.push_back(next);
  }
  git_check(result == GIT_ITEROVER ? 0 : result, "walk the history");
  return range;
}

/// Good itself is not among the merge bases.
CommitRange range_to_search(git_repository* repository, bool is_shallow, const git_oid& good,
                            const git_oid& bad) {
  CommitRange range = (is_shallow ? shallow_range : complete_range)(repository, good, bad);
  if (range.merge_bases.empty()) {
    throw InputError("cannot find the history that good and bad share. {}",
                     is_shallow ? "This is a shallow clone: run `git fetch --unshallow`."
                                : "Name two revisions of one project.");
  }
  if (range.commits.empty()) {
    throw InputError(
        "the bad revision is the good one, or is older. Make good the older of the two; to find an "
        "improvement, also set direction = \"better\".");
  }
  std::erase_if(range.merge_bases, [&](const git_oid& base) { return git_oid_equal(&base, &good) != 0; });
  return range;
}

/// libgit2's reason names the extension that it does not know.
std::string way_to_open(const std::string& reason) {
  if (contains(reason, "refstorage")) {
    return "Its refs are in a reftable: run `git refs migrate --ref-format=files` there.";
  }
  if (contains(reason, "objectformat") || contains(reason, "sha256")) {
    return "It uses SHA-256. Make a SHA-1 copy there with `git init --object-format=sha1 ../copy && git "
           "fast-export --all --signed-tags=strip | git -C ../copy fast-import`.";
  }
  return "Name the top directory of a clone, as `git clone` makes it.";
}

/// libgit2 cannot fetch what a partial clone left out.
void refuse_partial_clone(git_repository* repository, const fs::path& directory) {
  constexpr std::string_view action = "read the repository's settings";
  const auto config = git_make(action, git_config_free, git_repository_config_snapshot, repository);
  const auto filters = git_make(action, git_config_iterator_free, git_config_iterator_glob_new, config.get(),
                                R"(^remote\..*\.partialclonefilter$)");
  git_config_entry* filter = nullptr;
  if (git_config_next(&filter, filters.get()) == 0) {
    const std::string key = filter->name;
    const std::size_t start = key.find('.') + 1;
    throw InputError(
        "{} is a partial clone ({}), which lacks the files of older commits. Fetch them there with `git "
        "config "
        "--unset {} && git fetch --refetch {}`.",
        directory.string(), filter->value, key, key.substr(start, key.rfind('.') - start));
  }
}

void add_with_alternates(const fs::path& objects, Strings& directories) {
  if (!is_present(objects)) {
    return;
  }
  const std::string directory = fs::canonical(objects).string();
  if (is_one_of(directory, directories)) {
    return;
  }
  directories.push_back(directory);
  for (const auto& line : split(read_if_present(objects / "info/alternates").value_or(""), "\n")) {
    add_with_alternates(fs::absolute(line, directory), directories);
  }
}

}  // namespace

Repository::Repository(const fs::path& directory) {
  start_libgit2();
  try {
    repository_ = git_make("open the git repository " + directory.string(), git_repository_free,
                           git_repository_open, directory.c_str());
  } catch (const Error& error) {
    throw InputError("{}. {}", error.what(), way_to_open(git_reason()));
  }
  refuse_partial_clone(repository_.get(), directory);
  // libgit2 follows a relative path only in the first list of alternates.
  const auto objects = git_make("read the objects", git_odb_free, git_repository_odb, repository_.get());
  for (const auto& borrowed : object_directories()) {
    git_check(git_odb_add_disk_alternate(objects.get(), borrowed.c_str()), "read " + borrowed);
  }
}

std::string Repository::resolve(const std::string& revision) const {
  try {
    const auto commit = git_make("find", git_object_free, git_revparse_single, repository_.get(),
                                 (revision + "^{commit}").c_str());
    return id_of(git_object_id(commit.get()));
  } catch (const Error&) {
    if (shallow_list()) {
      throw InputError(
          "the repository, a shallow clone, has no revision '{}'. If it is older than the clone, run "
          "`git fetch --unshallow --tags`.",
          revision);
    }
    throw InputError(
        "the repository has no revision '{}'. Fetch it, or write a tag, a branch or a commit id.", revision);
  }
}

Candidates Repository::history(const std::string& good, const std::string& bad, const Strings& paths) const {
  git_repository* const repository = repository_.get();
  const git_oid good_oid = oid_of(good);
  const git_oid bad_oid = oid_of(bad);
  for (const auto& path : paths) {
    if (!has_path(good, path) && !has_path(bad, path)) {
      throw InputError("neither end has '{}'. Give files or directories from the top of the repository.",
                       path);
    }
  }
  const CommitRange range = range_to_search(repository, shallow_list().has_value(), good_oid, bad_oid);
  Candidates all{.merge_bases = static_cast<std::uint32_t>(range.merge_bases.size())};
  std::vector<git_oid> order = range.merge_bases;
  order.insert(order.end(), range.commits.begin(), range.commits.end());

  std::unordered_map<std::string, std::uint32_t> indices;
  std::vector<bool> kept;
  std::map<std::string, Strings> outside_parents;
  Strings merges_with_good;
  for (const git_oid& oid : order) {
    const auto commit = find_commit(repository, oid);
    indices.emplace(id_of(&oid), all.labels.size());
    all.labels.push_back(id_of(&oid));
    auto& parents = all.parents.emplace_back();
    if (!commit) {
      kept.push_back(true);
      all.subjects.emplace_back("this or an older commit that the shallow clone lacks");
      all.authors.emplace_back();
      continue;
    }
    const bool is_merge_base = kept.size() < all.merge_bases;
    kept.push_back(paths.empty() || is_merge_base || changes_paths(repository, commit.get(), paths));
    const std::vector<git_oid> named_parents = parents_of(commit.get());
    for (const git_oid& parent : named_parents) {
      const std::string parent_id = id_of(&parent);
      const auto known = indices.find(parent_id);
      if (known != indices.end()) {
        parents.push_back(known->second);
      }
      if (parent_id == good && named_parents.size() > 1) {
        merges_with_good.push_back(id_of(&oid));
      }
      const bool is_candidate = known != indices.end() && kept[known->second];
      if (kept.back() && !is_merge_base && !is_candidate && parent_id != good &&
          find_commit(repository, parent)) {
        outside_parents[id_of(&oid)].push_back(parent_id);
      }
    }
    const char* const subject = git_commit_summary(commit.get());
    all.subjects.emplace_back(subject != nullptr ? subject : "");
    const git_signature* const author = git_commit_author(commit.get());
    all.authors.push_back(fmt::format("{} <{}>", author->name, author->email));
  }
  all.bad_end_is_filtered = !kept.back();
  kept.back() = true;
  Candidates candidates = paths.empty() ? std::move(all) : keep_only(all, kept);
  for (std::uint32_t index = 0; index < candidates.labels.size(); ++index) {
    if (const auto outside = outside_parents.find(candidates.labels[index]);
        outside != outside_parents.end()) {
      candidates.outside_parents[index] = outside->second;
    }
    if (is_one_of(candidates.labels[index], merges_with_good)) {
      candidates.merges_with_good_end.push_back(index);
    }
  }
  return candidates;
}

Strings Repository::object_directories() const {
  Strings directories;
  add_with_alternates(fs::path(git_repository_commondir(repository_.get())) / "objects", directories);
  return directories;
}

std::optional<std::string> Repository::shallow_list() const {
  return read_if_present(fs::path(git_repository_commondir(repository_.get())) / "shallow");
}

bool Repository::has_path(const std::string& commit, const std::string& path) const {
  return contents_at(commit_at(repository_.get(), oid_of(commit)).get(), {path}) != Strings{""};
}

std::optional<std::string> Repository::file_at(const std::string& commit, const std::string& path) const {
  git_repository* const repository = repository_.get();
  const std::string id = contents_at(commit_at(repository, oid_of(commit)).get(), {path}).at(0);
  if (id.empty()) {
    return std::nullopt;
  }
  const git_oid oid = oid_of(id);
  return std::string(
      content_of(git_make("read " + path, git_blob_free, git_blob_lookup, repository, &oid).get()));
}

std::string Repository::diff_of(const std::string& commit) const {
  constexpr std::string_view action = "read a commit's changes";
  constexpr std::uint32_t longest_function = 400;
  // A merge of a whole subsystem says nothing about any one function.
  constexpr std::size_t most_files = 500;
  const auto child = commit_at(repository_.get(), oid_of(commit));
  const auto parent = git_make(action, git_commit_free, git_commit_parent, child.get(), 0U);
  const auto from = git_make(action, git_tree_free, git_commit_tree, parent.get());
  const auto to = git_make(action, git_tree_free, git_commit_tree, child.get());
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.context_lines = longest_function;
  const auto diff = git_make(action, git_diff_free, git_diff_tree_to_tree, repository_.get(), from.get(),
                             to.get(), &options);
  if (git_diff_num_deltas(diff.get()) > most_files) {
    return "";
  }
  git_buf text{};
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owner(&text, git_buf_dispose);
  git_check(git_diff_to_buf(&text, diff.get(), GIT_DIFF_FORMAT_PATCH), action);
  return {text.ptr, text.size};
}

bool Repository::is_checked_out(const std::string& revision) const {
  git_reference* found = nullptr;
  const bool is_reference = git_reference_dwim(&found, repository_.get(), revision.c_str()) == 0;
  const std::shared_ptr<git_reference> reference(found, git_reference_free);
  return is_one_of(revision, {"HEAD", "@"}) || (is_reference && git_branch_is_head(found) == 1);
}

bool Repository::has_uncommitted_changes() const {
  return git_repository_is_bare(repository_.get()) == 0 &&
         !uncommitted_paths(repository_.get(), false).empty();
}

std::string Repository::uncommitted_changes() const {
  git_repository* const repository = repository_.get();
  if (git_repository_is_bare(repository) == 1) {
    throw InputError("the repository is bare, and has no working tree. Name a branch, a tag or a commit.");
  }
  const auto head = git_make("read a tree", git_tree_free, git_commit_tree,
                             commit_at(repository, oid_of(resolve("HEAD"))).get());
  return worktree_patch(repository, head.get(), uncommitted_paths(repository, true));
}

}  // namespace bootsift
