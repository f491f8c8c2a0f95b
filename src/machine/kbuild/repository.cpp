#include "machine/kbuild/repository.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/model/contraction.hpp"
#include "machine/kbuild/git.hpp"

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
  for (unsigned parent = 0; parent < git_commit_parentcount(commit); ++parent) {
    if (contents_at(commit_at(repository, *git_commit_parent_id(commit, parent)).get(), paths) == own) {
      return false;
    }
  }
  return true;
}

std::vector<git_oid> bases_to_test(git_repository* repository, const git_oid& good, const git_oid& bad) {
  git_oidarray found{};
  if (const int result = git_merge_bases(&found, repository, &good, &bad); result < 0) {
    throw InputError("cannot find the history that good and bad share: {}.{}", git_reason(),
                     git_repository_is_shallow(repository) == 1
                         ? " This is a shallow clone: run `git fetch --unshallow`."
                         : "");
  }
  std::vector<git_oid> bases(found.ids, found.ids + found.count);
  git_oidarray_dispose(&found);
  if (git_oid_equal(&bases.at(0), &bad) != 0) {
    throw InputError(
        "the bad revision is the good one, or is older. Make good the older of the two; to find an "
        "improvement, also set direction = \"better\".");
  }
  std::erase_if(bases, [&](const git_oid& base) { return git_oid_equal(&base, &good) != 0; });
  return bases;
}

}  // namespace

Repository::Repository(const fs::path& directory) {
  start_libgit2();
  repository_ = git_make("open the git repository " + directory.string(), git_repository_free,
                         git_repository_open, directory.c_str());
}

std::string Repository::resolve(const std::string& revision) const {
  try {
    const auto commit = git_make("find", git_object_free, git_revparse_single, repository_.get(),
                                 (revision + "^{commit}").c_str());
    return id_of(git_object_id(commit.get()));
  } catch (const Error&) {
    throw InputError(
        "the repository has no revision '{}'. Fetch it, or write a tag, a branch or a commit id.", revision);
  }
}

Candidates Repository::history(const std::string& good, const std::string& bad, const Strings& paths) const {
  git_repository* const repository = repository_.get();
  const git_oid good_oid = oid_of(good);
  const git_oid bad_oid = oid_of(bad);
  for (const auto& path : paths) {
    if (contents_at(commit_at(repository, good_oid).get(), {path}) == Strings{""} &&
        contents_at(commit_at(repository, bad_oid).get(), {path}) == Strings{""}) {
      throw InputError("neither end has '{}'. Give files or directories from the top of the repository.",
                       path);
    }
  }
  std::vector<git_oid> order = bases_to_test(repository, good_oid, bad_oid);
  Candidates all{.merge_bases = static_cast<std::uint32_t>(order.size())};

  const auto walk = git_make("walk the history", git_revwalk_free, git_revwalk_new, repository);
  git_revwalk_sorting(walk.get(), GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
  git_check(git_revwalk_push(walk.get(), &bad_oid), "walk the history");
  git_check(git_revwalk_hide(walk.get(), &good_oid), "walk the history");
  git_oid next{};
  int result = 0;
  while ((result = git_revwalk_next(&next, walk.get())) == 0) {
    order.push_back(next);
  }
  git_check(result == GIT_ITEROVER ? 0 : result,
            "walk the history (in a shallow clone, run `git fetch --unshallow`)");

  std::unordered_map<std::string, std::uint32_t> indices;
  std::vector<bool> kept;
  for (const git_oid& oid : order) {
    const auto commit = commit_at(repository, oid);
    auto& parents = all.parents.emplace_back();
    for (unsigned parent = 0; parent < git_commit_parentcount(commit.get()); ++parent) {
      if (const auto known = indices.find(id_of(git_commit_parent_id(commit.get(), parent)));
          known != indices.end()) {
        parents.push_back(known->second);
      }
    }
    kept.push_back(paths.empty() || kept.size() < all.merge_bases ||
                   changes_paths(repository, commit.get(), paths));
    indices.emplace(id_of(&oid), all.labels.size());
    all.labels.push_back(id_of(&oid));
    const char* const subject = git_commit_summary(commit.get());
    all.subjects.emplace_back(subject != nullptr ? subject : "");
    const git_signature* const author = git_commit_author(commit.get());
    all.authors.push_back(fmt::format("{} <{}>", author->name, author->email));
  }
  all.bad_end_is_filtered = !kept.back();
  kept.back() = true;
  return paths.empty() ? all : keep_only(all, kept);
}

fs::path Repository::objects() const {
  return fs::path(git_repository_commondir(repository_.get())) / "objects";
}

bool Repository::has_file(const std::string& commit, const std::string& path) const {
  return contents_at(commit_at(repository_.get(), oid_of(commit)).get(), {path}) != Strings{""};
}

std::string Repository::uncommitted_changes() const {
  git_repository* const repository = repository_.get();
  if (git_repository_is_bare(repository) == 1) {
    return "";
  }
  const auto head = git_make("read a tree", git_tree_free, git_commit_tree,
                             commit_at(repository, oid_of(resolve("HEAD"))).get());
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                  GIT_DIFF_SHOW_UNTRACKED_CONTENT | GIT_DIFF_SHOW_BINARY;
  const auto diff = git_make("read the uncommitted changes", git_diff_free,
                             git_diff_tree_to_workdir_with_index, repository, head.get(), &options);
  git_buf text = GIT_BUF_INIT;
  git_check(git_diff_to_buf(&text, diff.get(), GIT_DIFF_FORMAT_PATCH), "read the uncommitted changes");
  std::string changes(text.ptr, text.size);
  git_buf_dispose(&text);
  return changes;
}

}  // namespace bootsift
