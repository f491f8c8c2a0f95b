#include "machine/system/stamps.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/text.hpp"

namespace bootsift {

std::string status_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) {
    return "";
  }
  return fmt::format("{} {} {}.{} {}.{}", status.st_size, status.st_ino, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

FileStamp stamp_of(const fs::path& file) {
  constexpr std::size_t piece_size = 256 << 10;
  FileStamp stamp{file.string(), status_of(file)};
  const std::uint64_t size = size_of(file);
  for (std::uint64_t offset = 0; offset < size; offset += piece_size) {
    stamp.digest = digest(stamp.digest + read_part(file, offset, piece_size));
  }
  return stamp;
}

std::string digest_of_tree(const fs::path& directory) {
  std::string parts;
  for (const auto& entry : list_directory(directory)) {
    parts += entry.filename().string() + "/";
    if (fs::is_symlink(entry)) {
      parts += fs::read_symlink(entry).string();
    } else {
      parts += fs::is_directory(entry) ? digest_of_tree(entry) : stamp_of(entry).digest;
    }
  }
  return digest(parts);
}

bool has_changed(const FileStamp& stamp) {
  return is_readable(stamp.path) && status_of(stamp.path) != stamp.status &&
         stamp_of(stamp.path).digest != stamp.digest;
}

}  // namespace bootsift
