#include "machine/system/tree.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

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

}  // namespace

void remove_tree(const fs::path& top) {
  if (has_entry(top)) {
    const Descriptor parent = open_file(fs::absolute(top).parent_path(), O_RDONLY | O_DIRECTORY);
    remove_entry(parent, top);
    ::fsync(parent.get());
  }
}

}  // namespace bootsift
