#include "machine/kbuild/source_tree.hpp"

#include <fcntl.h>
#include <set>

#include "machine/kbuild/build_fault.hpp"
#include "machine/kbuild/git.hpp"
#include "machine/kbuild/patch_series.hpp"
#include "machine/kbuild/repository.hpp"
#include "machine/system/signals.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

std::shared_ptr<git_tree> tree_at(git_repository* repository, const std::string& id) {
  const git_oid oid = oid_of(id);
  return git_make("read tree " + id, git_tree_free, git_tree_lookup, repository, &oid);
}

bool has_tree(git_repository* repository, const std::string& id) {
  try {
    return !id.empty() && tree_at(repository, id) != nullptr;
  } catch (const Error&) {
    return false;
  }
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

/// Applies patches to an index of its own, so that no file of the checkout is touched.
class Patcher {
 public:
  Patcher(fs::path repository, const std::string& tree) : repository_(std::move(repository)) {
    remove_file(index());
    remove_file(index().string() + ".lock");
    run_checked(git({"read-tree", tree}), "git read-tree");
  }

  void apply(const Patch& patch, const std::string& name) const {
    const fs::path file = repository_ / ".git/patch";
    write_file(file, patch.diff);
    const Outcome applied = run(git({"apply", "--cached", "--whitespace=nowarn", file.string()}));
    if (applied.succeeded()) {
      return;
    }
    const bool is_held = run(git({"apply", "--cached", "--reverse", "--check", file.string()})).succeeded();
    if (!is_held) {
      throw BuildFault(BuildBlame::source, "{} does not apply: {}", name, applied.last_words);
    }
  }

  [[nodiscard]] std::string tree() const {
    return trim(run_checked(git({"write-tree"}), "git write-tree").output);
  }

 private:
  [[nodiscard]] fs::path index() const { return repository_ / ".git/patched-index"; }

  [[nodiscard]] Command git(const Strings& arguments) const {
    Command command = git_command(repository_, arguments);
    command.environment["GIT_INDEX_FILE"] = index().string();
    return command;
  }

  fs::path repository_;
};

}  // namespace

SourceTree::SourceTree(const fs::path& users_repository, fs::path directory)
    : directory_(std::move(directory)) {
  const fs::path borrowed = Repository(users_repository).objects();
  const fs::path alternates = directory_ / ".git/objects/info/alternates";
  make_directory(directory_);
  if (!is_present(alternates)) {
    remove_tree(directory_ / ".git");
    git_make("make a repository in " + directory_.string(), git_repository_free, git_repository_init,
             directory_.c_str(), 0U);
  }
  write_if_changed(alternates, borrowed.string() + "\n");
  // This outweighs any .gitattributes, so that files are checked out byte for byte.
  write_if_changed(directory_ / ".git/info/attributes", "* -text -ident -filter -working-tree-encoding\n");
  // Only the holder of bootsift's lock works here, so a lock file is what a power cut left.
  remove_file(directory_ / ".git/index.lock");
  remove_file(directory_ / ".git/HEAD.lock");
  repository_ =
      git_make("open " + directory_.string(), git_repository_free, git_repository_open, directory_.c_str());
}

Revision SourceTree::revision_of(const std::string& commit, const std::vector<fs::path>& patches) const {
  const std::string tree = id_of(git_commit_tree_id(commit_at(repository_.get(), oid_of(commit)).get()));
  if (patches.empty()) {
    return {commit, tree};
  }
  const Patcher patcher(directory_, tree);
  for (const auto& file : patches) {
    for (const auto& patch : read_series(file)) {
      patcher.apply(patch, file.filename().string());
    }
  }
  return {commit, patcher.tree()};
}

void SourceTree::check_out(const Revision& revision) const {
  const auto tree = tree_at(repository_.get(), revision.tree);
  git_checkout_options options = GIT_CHECKOUT_OPTIONS_INIT;
  options.checkout_strategy =
      GIT_CHECKOUT_FORCE | GIT_CHECKOUT_REMOVE_UNTRACKED | GIT_CHECKOUT_REMOVE_IGNORED;
  options.disable_filters = 1;
  // libgit2 has no type for "a tree, as an object".
  const auto* const target = reinterpret_cast<const git_object*>(tree.get());
  git_check(git_checkout_tree(repository_.get(), target, &options), "check out " + revision.commit);
  const git_oid commit = oid_of(revision.commit);
  git_check(git_repository_set_head_detached(repository_.get(), &commit), "check out " + revision.commit);
  check_for_stop();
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
  if (!has_tree(repository, tree) || !has_tree(repository, other)) {
    return std::nullopt;
  }
  const auto diff = git_make("compare two trees", git_diff_free, git_diff_tree_to_tree, repository,
                             tree_at(repository, tree).get(), tree_at(repository, other).get(), nullptr);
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
                files[path].assign(static_cast<const char*>(git_blob_rawcontent(blob.get())),
                                   git_blob_rawsize(blob.get()));
              }
              return true;
            });
  return files;
}

void SourceTree::write_pack(const std::string& tree, const std::string& held, const fs::path& file) const {
  git_repository* const repository = repository_.get();
  std::set<std::string> known;
  if (has_tree(repository, held)) {
    walk_tree(repository, tree_at(repository, held).get(), "",
              [&](const std::string& /*path*/, const git_tree_entry* entry) {
                return known.insert(id_of(git_tree_entry_id(entry))).second;
              });
  }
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
