#include "machine/kbuild/repository.hpp"

#include <git2.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/model/contraction.hpp"
#include "machine/system/signals.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

std::string git_reason() {
  const git_error* const error = git_error_last();
  return error != nullptr ? error->message : "unknown error";
}

void git_check(int result, std::string_view action) {
  if (result < 0) {
    throw Error("cannot {}: {}", action, git_reason());
  }
}

/// Calls a libgit2 function whose first parameter receives an object, and owns the result.
template <typename Object, typename... Parameters, typename... Arguments>
std::shared_ptr<Object> git_make(std::string_view action, void (*release)(Object*),
                                 int (*make)(Object**, Parameters...), Arguments... arguments) {
  Object* object = nullptr;
  git_check(make(&object, arguments...), action);
  return {object, release};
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
  [[maybe_unused]] static const int initialised = [] {
    git_libgit2_init();
    // After a reboot root has no SUDO_UID, and would be refused an ordinary user's repository.
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    std::array<const char*, 1> extensions{"worktreeconfig"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    return git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, static_cast<ssize_t>(32 * mebibyte));
  }();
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

void Repository::check_out(const std::string& commit, const fs::path& directory) const {
  const fs::path theirs = git_repository_commondir(repository_.get());
  make_directory(directory);
  if (!is_present(directory / ".git/objects/info/alternates")) {
    remove_tree(directory / ".git");
    git_make("make a repository in " + directory.string(), git_repository_free, git_repository_init,
             directory.c_str(), 0U);
    write_file(directory / ".git/objects/info/alternates", (theirs / "objects").string() + "\n");
  }
  // Only the holder of bootsift's lock works here, so a lock file is what a power cut left.
  remove_file(directory / ".git/index.lock");
  remove_file(directory / ".git/HEAD.lock");
  const auto own =
      git_make("open " + directory.string(), git_repository_free, git_repository_open, directory.c_str());
  const git_oid oid = oid_of(commit);
  const auto target = git_make("read commit " + commit, git_object_free, git_object_lookup, own.get(), &oid,
                               GIT_OBJECT_COMMIT);
  git_checkout_options options = GIT_CHECKOUT_OPTIONS_INIT;
  options.checkout_strategy = GIT_CHECKOUT_FORCE | GIT_CHECKOUT_REMOVE_UNTRACKED;
  git_check(git_checkout_tree(own.get(), target.get(), &options), "check out " + commit);
  git_check(git_repository_set_head_detached(own.get(), &oid), "check out " + commit);
  check_for_stop();
}

}  // namespace bootsift
