#include "machine/system/tree.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace bootsift {
namespace {

Strings names_in(const Descriptor& directory) {
  Strings names;
  DIR* const stream = ::fdopendir(::dup(directory.get()));
  if (stream == nullptr) {
    return names;
  }
  while (const dirent* const entry = ::readdir(stream)) {
    if (!is_one_of(entry->d_name, {".", ".."})) {
      names.emplace_back(entry->d_name);
    }
  }
  ::closedir(stream);
  return names;
}

/// Goes by descriptors, since a benchmark's `user` could swap a directory for a link meanwhile.
void remove_entry(const Descriptor& parent, const fs::path& path) {
  const std::string name = path.filename().string();
  // The kernel answers EBUSY for a mount point before it looks inside. No device number shows a bind mount.
  const auto is_dealt_with = [&](int flags) {
    return ::unlinkat(parent.get(), name.c_str(), flags) == 0 || errno == ENOENT || errno == EBUSY;
  };
  if (is_dealt_with(0) || (errno == EISDIR && is_dealt_with(AT_REMOVEDIR))) {
    return;
  }
  if (errno != ENOTEMPTY && errno != EEXIST) {
    throw system_failure("remove", path.string());
  }
  const Descriptor directory(
      ::openat(parent.get(), name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  if (!directory) {
    throw system_failure("remove", path.string());
  }
  if (::faccessat(directory.get(), ".", W_OK, 0) != 0) {
    ::fchmod(directory.get(), S_IRWXU);  // Go, for one, leaves read-only directories.
  }
  for (const auto& inner : names_in(directory)) {
    remove_entry(directory, path / inner);
  }
  if (!is_dealt_with(AT_REMOVEDIR) && errno != ENOTEMPTY && errno != EEXIST) {
    throw system_failure("remove", path.string());
  }
}

void copy_attributes(const struct stat& original, const fs::path& copy) {
  // The owner goes first, since changing it clears the set-user-ID bit.
  [[maybe_unused]] const int owned = ::lchown(copy.c_str(), original.st_uid, original.st_gid);
  if (!S_ISLNK(original.st_mode) && ::chmod(copy.c_str(), original.st_mode & ALLPERMS) != 0) {
    throw system_failure("set the mode of", copy.string());
  }
  const std::array times{original.st_atim, original.st_mtim};
  if (::utimensat(AT_FDCWD, copy.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0) {
    throw system_failure("set the time of", copy.string());
  }
}

}  // namespace

void copy_tree(const fs::path& from, const fs::path& to) {
  struct stat original{};
  if (::lstat(from.c_str(), &original) != 0) {
    throw system_failure("read", from.string());
  }
  if (S_ISDIR(original.st_mode)) {
    make_directory(to, S_IRWXU);
    for (const auto& name : names_in(open_file(from, O_RDONLY | O_DIRECTORY))) {
      copy_tree(from / name, to / name);
    }
  } else {
    // The standard library's copy, since Boost 1.74's can fail between two file systems.
    using Options = std::filesystem::copy_options;
    std::error_code error;
    std::filesystem::copy(from.string(), to.string(), Options::copy_symlinks | Options::overwrite_existing,
                          error);
    if (error) {
      throw system_failure("copy to", to.string(), error.value());
    }
  }
  copy_attributes(original, to);
}

void remove_tree(const fs::path& top) {
  if (has_entry(top)) {
    const Descriptor parent = open_file(fs::absolute(top).parent_path(), O_RDONLY | O_DIRECTORY);
    remove_entry(parent, top);
    ::fsync(parent.get());
  }
}

}  // namespace bootsift
