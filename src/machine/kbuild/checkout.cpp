#include "machine/kbuild/checkout.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <unordered_set>

#include "machine/system/signals.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

using FileStatus = struct stat;

/// All zero where there is nothing.
FileStatus status_of(const fs::path& path) {
  FileStatus status{};
  return ::lstat(path.c_str(), &status) == 0 ? status : FileStatus{};
}

git_index_time index_time(const timespec& time) {
  return {static_cast<std::int32_t>(time.tv_sec), static_cast<std::uint32_t>(time.tv_nsec)};
}

auto comparable(const git_index_time& time) { return std::pair(time.seconds, time.nanoseconds); }

mode_t mode_on_disk(git_filemode_t mode) {
  return mode == GIT_FILEMODE_LINK ? S_IFLNK | 0777 : static_cast<mode_t>(mode);
}

/// The index only saves reading files, so one that a power cut damaged is dropped.
std::shared_ptr<git_index> open_index(const fs::path& file) {
  try {
    return git_make("read the index", git_index_free, git_index_open, file.c_str());
  } catch (const Error&) {
    remove_file(file);
    return git_make("make an index", git_index_free, git_index_open, file.c_str());
  }
}

class Checkout {
 public:
  Checkout(git_repository* repository, fs::path top)
      : repository_(repository),
        top_(std::move(top)),
        index_(open_index(top_ / ".git/index")),
        index_written_(index_time(status_of(top_ / ".git/index").st_mtim)) {}

  /// `prefix` is empty, or ends in a slash.
  void fill_directory(const git_tree* tree, const std::string& prefix) {
    check_for_stop();
    for (const auto& found : list_directory(top_ / prefix)) {
      const std::string name = found.filename().string();
      if (prefix + name != ".git" && git_tree_entry_byname(tree, name.c_str()) == nullptr) {
        remove_tree(found);
      }
    }
    for (std::size_t position = 0; position < git_tree_entrycount(tree); ++position) {
      place(git_tree_entry_byindex(tree, position), prefix);
    }
  }

  void write_index() const {
    for (std::size_t position = git_index_entrycount(index_.get()); position-- > 0;) {
      const git_index_entry* const entry = git_index_get_byindex(index_.get(), position);
      if (const std::string path = entry->path;
          !placed_.contains(path) || git_index_entry_stage(entry) != 0) {
        git_check(git_index_remove(index_.get(), path.c_str(), git_index_entry_stage(entry)),
                  "edit the index");
      }
    }
    git_check(git_index_write(index_.get()), "write the index");
  }

 private:
  void place(const git_tree_entry* entry, const std::string& prefix) {
    const std::string name = git_tree_entry_name(entry);
    const std::string path = prefix + name;
    if (is_one_of(lower_case(name), {".", "..", ".git"}) || contains(name, "/")) {
      throw Error("cannot check out '{}', which git too forbids as a path. Run `git fsck`.", printable(path));
    }
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB) {
      place_file(path, *git_tree_entry_id(entry), git_tree_entry_filemode(entry));
      return;
    }
    // A submodule is an empty directory.
    const bool is_tree = git_tree_entry_type(entry) == GIT_OBJECT_TREE;
    const mode_t found = status_of(top_ / path).st_mode;
    if (!is_tree || !S_ISDIR(found)) {
      remove_tree(top_ / path);
      make_directory(top_ / path);
    } else if ((found & ACCESSPERMS) != 0755) {
      fs::permissions(top_ / path, static_cast<fs::perms>(0755));
    }
    if (is_tree) {
      fill_directory(
          git_make("read " + path, git_tree_free, git_tree_lookup, repository_, git_tree_entry_id(entry))
              .get(),
          path + "/");
    }
  }

  void place_file(const std::string& path, const git_oid& id, git_filemode_t mode) {
    placed_.insert(path);
    const fs::path file = top_ / path;
    const FileStatus found = status_of(file);
    const bool has_mode = found.st_mode == mode_on_disk(mode);
    if (has_mode && is_untouched(path, id, mode, found)) {
      return;
    }
    const auto blob = git_make("read " + path, git_blob_free, git_blob_lookup, repository_, &id);
    const std::string_view content = content_of(blob.get());
    if (!has_mode || static_cast<std::size_t>(found.st_size) != content.size() ||
        (mode == GIT_FILEMODE_LINK ? fs::read_symlink(file).string() : read_file(file, content.size())) !=
            content) {
      if (found.st_mode != 0) {
        remove_tree(file);
      }
      create(file, content, mode);
    }
    record(path, id, mode);
  }

  /// No program can set a change time. One from the tick in which the index was written proves nothing.
  [[nodiscard]] bool is_untouched(const std::string& path, const git_oid& id, git_filemode_t mode,
                                  const FileStatus& found) const {
    const git_index_entry* const known = git_index_get_bypath(index_.get(), path.c_str(), 0);
    return known != nullptr && git_oid_equal(&known->id, &id) != 0 && known->mode == mode &&
           known->file_size == found.st_size && known->ino == static_cast<std::uint32_t>(found.st_ino) &&
           comparable(known->ctime) == comparable(index_time(found.st_ctim)) &&
           comparable(known->ctime) < comparable(index_written_);
  }

  static void create(const fs::path& file, std::string_view content, git_filemode_t mode) {
    if (mode == GIT_FILEMODE_LINK) {
      fs::create_symlink(std::string(content), file);
      return;
    }
    write_all(open_file(file, O_WRONLY | O_CREAT | O_EXCL), content, file);
    fs::permissions(file, static_cast<fs::perms>(mode_on_disk(mode) & ACCESSPERMS));
  }

  void record(const std::string& path, const git_oid& id, git_filemode_t mode) const {
    const FileStatus status = status_of(top_ / path);
    const git_index_entry entry{.ctime = index_time(status.st_ctim),
                                .mtime = index_time(status.st_mtim),
                                .dev = static_cast<std::uint32_t>(status.st_dev),
                                .ino = static_cast<std::uint32_t>(status.st_ino),
                                .mode = mode,
                                .uid = status.st_uid,
                                .gid = status.st_gid,
                                .file_size = static_cast<std::uint32_t>(status.st_size),
                                .id = id,
                                .path = path.c_str()};
    git_check(git_index_add(index_.get(), &entry), "note " + path + " in the index");
  }

  git_repository* repository_;
  fs::path top_;
  std::shared_ptr<git_index> index_;
  git_index_time index_written_;
  std::unordered_set<std::string> placed_;
};

}  // namespace

void check_out_exactly(git_repository* repository, const git_tree* tree, const fs::path& directory) {
  Checkout checkout(repository, directory);
  checkout.fill_directory(tree, "");
  checkout.write_index();
}

}  // namespace bootsift
