#include "machine/kbuild/source_tree.hpp"

#include <fcntl.h>
#include <set>

#include "machine/kbuild/build_fault.hpp"
#include "machine/kbuild/checkout.hpp"
#include "machine/kbuild/git.hpp"
#include "machine/kbuild/patcher.hpp"
#include "machine/kbuild/repository.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

std::shared_ptr<git_tree> tree_at(git_repository* repository, const std::string& id) {
  const git_oid oid = oid_of(id);
  return git_make("read tree " + id, git_tree_free, git_tree_lookup, repository, &oid);
}

/// Calls `visit(path, entry)` for all that is in a tree. It returns whether to go into a directory.
template <typename Visit>
void walk_tree(git_repository* repository, const git_tree* tree, const std::string& prefix,
               const Visit& visit) {
  for (std::size_t index = 0; index < git_tree_entrycount(tree); ++index) {
    const git_tree_entry* const entry = git_tree_entry_byindex(tree, index);
    const std::string path = prefix + git_tree_entry_name(entry);
    if (visit(path, entry) && git_tree_entry_type(entry) == GIT_OBJECT_TREE) {
      walk_tree(repository, tree_at(repository, id_of(git_tree_entry_id(entry))).get(), path + "/", visit);
    }
  }
}

/// The ids of all that is in a tree. None if a part of it is gone, as after `git gc` in the user's
/// repository.
std::set<std::string> objects_if_whole(git_repository* repository, const std::string& tree) {
  std::set<std::string> ids;
  try {
    walk_tree(repository, tree_at(repository, tree).get(), "",
              [&](const std::string& /*path*/, const git_tree_entry* entry) {
                return ids.insert(id_of(git_tree_entry_id(entry))).second;
              });
  } catch (const Error&) {
    return {};
  }
  return ids;
}

std::string tree_without(git_repository* repository, const std::string& tree, const std::string& commit) {
  constexpr std::size_t short_id = 12;
  const auto reverted = commit_at(repository, oid_of(commit));
  const bool has_parent = git_commit_parentcount(reverted.get()) > 0;
  const auto parent =
      has_parent ? find_commit(repository, *git_commit_parent_id(reverted.get(), 0)) : nullptr;
  if (!parent) {
    throw BuildFault(BuildBlame::source, "{} cannot be reverted without its parent",
                     commit.substr(0, short_id));
  }
  const auto tree_of = [&](const git_commit* of) {
    return tree_at(repository, id_of(git_commit_tree_id(of)));
  };
  const auto merged =
      git_make("revert " + commit, git_index_free, git_merge_trees, repository, tree_of(reverted.get()).get(),
               tree_at(repository, tree).get(), tree_of(parent.get()).get(), nullptr);
  if (git_index_has_conflicts(merged.get()) == 1) {
    throw BuildFault(BuildBlame::source, "the revert of {} conflicts with later changes",
                     commit.substr(0, short_id));
  }
  git_oid result{};
  git_check(git_index_write_tree_to(&result, merged.get(), repository), "revert " + commit);
  if (id_of(&result) == tree) {
    throw BuildFault(BuildBlame::source, "the revert of {} changes nothing", commit.substr(0, short_id));
  }
  return id_of(&result);
}

/// A build command that goes by BOOTSIFT_COMMIT alone must not build the parent in the revert's name. The id
/// is the same every time.
std::string commit_reverts(git_repository* repository, const std::string& parent_id,
                           const std::string& tree) {
  const auto parent = commit_at(repository, oid_of(parent_id));
  const git_signature* const author = git_commit_committer(parent.get());
  git_oid made{};
  git_check(git_commit_create_v(&made, repository, nullptr, author, author, nullptr, "Revert\n",
                                tree_at(repository, tree).get(), 1, parent.get()),
            "commit a revert");
  return id_of(&made);
}

/// Patched trees are kept to be compared with later ones, but can always be made again.
bool has_outgrown(const fs::path& objects) {
  constexpr std::uint64_t limit = 256 * mebibyte;
  constexpr std::uint64_t disk_block = 4096;
  std::uint64_t size = 0;
  for (const auto& fan : list_directory(objects)) {
    for (const auto& object : list_directory(fan)) {
      size += disk_block + (fs::is_regular_file(object) ? size_of(object) : 0);
    }
  }
  return size > limit;
}

}  // namespace

SourceTree::SourceTree(const fs::path& users_repository, fs::path directory)
    : directory_(std::move(directory)) {
  const Repository lender(users_repository);
  const std::string borrowed = join(lender.object_directories(), "\n") + "\n";
  const fs::path git = directory_ / ".git";
  const fs::path alternates = git / "objects/info/alternates";
  if (!fs::is_directory(fs::symlink_status(git))) {
    remove_tree(git);
  }
  if (read_if_present(alternates) != borrowed || has_outgrown(git / "objects")) {
    // This goes first, so that a removal that is cut short is taken up again.
    remove_file(alternates);
    remove_tree(git / "objects");
  }
  // The rest is what a build or a power cut left, and may hold locks, settings and hooks.
  for (const auto& entry : list_directory(git)) {
    if (!is_one_of(entry.filename().string(), {"objects", "index"})) {
      remove_tree(entry);
    }
  }
  make_directory(git / "refs");
  write_file(git / "HEAD", "ref: refs/heads/none\n");
  write_file(git / "config", "[core]\n\trepositoryformatversion = 0\n\tbare = false\n");
  // This outweighs any .gitattributes, so that git too takes files byte for byte.
  write_file(git / "info/attributes", "* -text -ident -filter -working-tree-encoding\n");
  write_if_changed(git / "shallow", lender.shallow_list());
  write_if_changed(alternates, borrowed);
  repository_ =
      git_make("open " + directory_.string(), git_repository_free, git_repository_open, directory_.c_str());
}

Revision SourceTree::revision_of(const std::string& commit, const Strings& reverts,
                                 const std::vector<fs::path>& patches) const {
  if (is_present(directory_ / ".git/shallow") && !find_commit(repository_.get(), oid_of(commit))) {
    throw BuildFault(BuildBlame::source, "the shallow clone lacks this commit. Run `git fetch --unshallow`");
  }
  std::string tree = id_of(git_commit_tree_id(commit_at(repository_.get(), oid_of(commit)).get()));
  for (const auto& reverted : reverts) {
    tree = tree_without(repository_.get(), tree, reverted);
  }
  const std::string base = reverts.empty() ? commit : commit_reverts(repository_.get(), commit, tree);
  if (patches.empty()) {
    return {base, tree, {}};
  }
  const PatchedTree patched = apply_patches(directory_, tree, patches);
  return {base, patched.tree, patched.passed_over};
}

void SourceTree::check_out(const Revision& revision) const {
  check_out_exactly(repository_.get(), tree_at(repository_.get(), revision.tree).get(), directory_);
  write_file(directory_ / ".git/HEAD", revision.commit + "\n");
}

void SourceTree::remove_checkout() const {
  for (const auto& entry : list_directory(directory_)) {
    if (entry.filename() != ".git") {
      remove_tree(entry);
    }
  }
  remove_file(directory_ / ".git/index");
}

std::optional<Strings> SourceTree::changed_paths(const std::string& tree, const std::string& other) const {
  git_repository* const repository = repository_.get();
  std::shared_ptr<git_diff> diff;
  try {
    diff = git_make("compare two trees", git_diff_free, git_diff_tree_to_tree, repository,
                    tree_at(repository, tree).get(), tree_at(repository, other).get(), nullptr);
  } catch (const Error&) {
    return std::nullopt;
  }
  Strings paths;
  for (std::size_t index = 0; index < git_diff_num_deltas(diff.get()); ++index) {
    paths.emplace_back(git_diff_get_delta(diff.get(), index)->new_file.path);
  }
  return paths;
}

bool SourceTree::has_file(const std::string& tree, const std::string& path) const {
  git_tree_entry* entry = nullptr;
  const bool found = git_tree_entry_bypath(&entry, tree_at(repository_.get(), tree).get(), path.c_str()) == 0;
  git_tree_entry_free(entry);
  return found;
}

std::map<std::string, std::string> SourceTree::kconfig_files(const std::string& tree) const {
  git_repository* const repository = repository_.get();
  std::map<std::string, std::string> files;
  walk_tree(repository, tree_at(repository, tree).get(), "",
            [&](const std::string& path, const git_tree_entry* entry) {
              if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB &&
                  std::string_view(git_tree_entry_name(entry)).starts_with("Kconfig")) {
                const auto blob = git_make("read " + path, git_blob_free, git_blob_lookup, repository,
                                           git_tree_entry_id(entry));
                files[path] = content_of(blob.get());
              }
              return true;
            });
  return files;
}

void SourceTree::write_pack(const std::string& tree, const std::string& held, const fs::path& file) const {
  git_repository* const repository = repository_.get();
  std::set<std::string> known = objects_if_whole(repository, held);
  const auto pack = git_make("make a pack", git_packbuilder_free, git_packbuilder_new, repository);
  const git_oid top = oid_of(tree);
  git_check(git_packbuilder_insert(pack.get(), &top, nullptr), "make a pack");
  walk_tree(repository, tree_at(repository, tree).get(), "",
            [&](const std::string& path, const git_tree_entry* entry) {
              const bool is_submodule = git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;
              const bool is_new = !is_submodule && known.insert(id_of(git_tree_entry_id(entry))).second;
              if (is_new) {
                git_check(git_packbuilder_insert(pack.get(), git_tree_entry_id(entry), path.c_str()),
                          "make a pack");
              }
              return is_new;
            });
  git_buf bytes = GIT_BUF_INIT;
  git_check(git_packbuilder_write_buf(&bytes, pack.get()), "make a pack");
  const std::unique_ptr<git_buf, void (*)(git_buf*)> owner(&bytes, git_buf_dispose);
  write_all(open_file(file, O_WRONLY | O_CREAT | O_TRUNC, 0600), {bytes.ptr, bytes.size}, file);
}

}  // namespace bootsift
