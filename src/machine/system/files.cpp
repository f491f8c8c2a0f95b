#include "machine/system/files.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <boost/filesystem/directory.hpp>
#include <span>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace bootsift {
namespace {

void sync_file(const Descriptor& file, const fs::path& name) {
  // /proc, /sys and some file systems' directories have nothing to flush.
  if (::fsync(file.get()) != 0 && errno != EINVAL) {
    throw system_failure("write", name.string());
  }
}

void sync_parent(const fs::path& path) {
  const fs::path parent = fs::absolute(path).parent_path();
  sync_file(open_file(parent, O_RDONLY | O_DIRECTORY), parent);
}

/// The leading dot hides it from every program that scans a boot or configuration directory.
fs::path temporary_for(const fs::path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".bootsift-new");
}

}  // namespace

Pipe::Pipe(int flags) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | flags) != 0) {
    throw system_failure("make", "a pipe");
  }
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

Descriptor open_file(const fs::path& path, int flags, unsigned mode) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) {
    throw system_failure((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path.string());
  }
  return file;
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const auto written = ::write(file.get(), std::to_address(bytes.begin()), bytes.size());
    if (written < 0 && errno != EINTR) {
      throw system_failure("write", name.string());
    }
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

std::string read_part(const fs::path& path, std::uint64_t offset, std::size_t size) {
  const Descriptor file = open_file(path, O_RDONLY);
  if (offset > 0 && ::lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0) {
    throw system_failure("read", path.string());
  }
  std::string bytes;
  std::array<char, 65536> chunk;
  while (bytes.size() < size) {
    const auto got = ::read(file.get(), chunk.data(), std::min(chunk.size(), size - bytes.size()));
    if (got == 0) {
      break;
    }
    if (got < 0 && errno != EINTR) {
      throw system_failure("read", path.string());
    }
    bytes.append(chunk.data(), std::max<ssize_t>(got, 0));
  }
  return bytes;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || std::cmp_less_equal(status.st_size, limit)) {
    // A pipe has no size to ask for, so what was read is checked too.
    std::string bytes = read_part(path, 0, limit + 1);
    if (bytes.size() <= limit) {
      return bytes;
    }
  }
  throw InputError("{} is over the limit of {} MiB. Split it, or check that it is the right file.",
                   path.string(), limit / mebibyte);
}

std::string read_gzip_file(const fs::path& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  std::string bytes;
  std::array<char, 65536> chunk;
  while (file) {
    const int got = gzread(file.get(), chunk.data(), chunk.size());
    if (got <= 0) {
      break;
    }
    bytes.append(chunk.data(), got);
  }
  int status = Z_ERRNO;
  gzerror(file.get(), &status);
  if (status != Z_OK) {
    throw Error("cannot unpack {}: it is missing, damaged or cut short", path.string());
  }
  return bytes;
}

std::optional<std::string> read_if_present(const fs::path& path) {
  // A failing disk must not pass for one without the file.
  if (!is_present(path) && errno != EIO) {
    return std::nullopt;
  }
  return read_file(path);
}

std::optional<std::string> read_fact(const fs::path& path) {
  if (::access(path.c_str(), R_OK) != 0) {
    return std::nullopt;
  }
  try {
    return trim(read_file(path));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void write_file(const fs::path& path, std::string_view bytes, unsigned mode) {
  make_directory(fs::absolute(path).parent_path());
  const fs::path temporary = temporary_for(path);
  struct stat old{};
  const bool replaces = ::stat(path.c_str(), &old) == 0;
  if (replaces) {
    mode = old.st_mode & ALLPERMS;
  }
  ::unlink(temporary.c_str());
  try {
    const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file) {
      throw system_failure("write", path.string());
    }
    // FAT has neither owners nor modes, and may refuse these.
    if (replaces) {
      [[maybe_unused]] const int owned = ::fchown(file.get(), old.st_uid, old.st_gid);
    }
    ::fchmod(file.get(), mode);
    write_all(file, bytes, path);
    sync_file(file, path);
    if (::rename(temporary.c_str(), path.c_str()) != 0) {
      throw system_failure("replace", path.string());
    }
  } catch (const Error&) {
    ::unlink(temporary.c_str());
    throw;
  }
  sync_parent(path);
}

void write_if_changed(const fs::path& path, const std::optional<std::string>& text, unsigned mode) {
  if (read_if_present(path) == text) {
    return;
  }
  if (text) {
    write_file(path, *text, mode);
  } else {
    remove_file(path);
  }
}

void write_in_place(const fs::path& path, std::string_view bytes, std::uint64_t offset) {
  const Descriptor file = open_file(path, O_WRONLY);
  if (::lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0) {
    throw system_failure("write", path.string());
  }
  write_all(file, bytes, path);
  sync_file(file, path);
}

void remove_unfinished_write(const fs::path& path) { ::unlink(temporary_for(path).c_str()); }

void write_setting(const fs::path& path, const std::string& value) {
  write_all(open_file(path, O_WRONLY | O_TRUNC), value + "\n", path);
}

void remove_file(const fs::path& path) {
  remove_unfinished_write(path);
  if (!has_entry(path)) {
    return;
  }
  if (::unlink(path.c_str()) != 0) {
    throw system_failure("remove", path.string());
  }
  sync_parent(path);
}

void rename_file(const fs::path& from, const fs::path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) {
    throw system_failure("replace", to.string());
  }
  sync_parent(to);
}

void remove_if_empty(const fs::path& directory) {
  if (::rmdir(directory.c_str()) == 0) {
    sync_parent(directory);
  }
}

void make_directory(const fs::path& path, unsigned mode) {
  if (path.empty() || is_present(path)) {
    return;
  }
  make_directory(path.parent_path());
  if (::mkdir(path.c_str(), mode) != 0 && errno != EEXIST) {
    throw system_failure("make the directory", path.string());
  }
  ::chmod(path.c_str(), mode);
  sync_parent(path);
}

void make_symlink(const fs::path& target, const fs::path& link) {
  make_directory(link.parent_path());
  remove_file(link);
  if (::symlink(target.c_str(), link.c_str()) != 0) {
    throw system_failure("make the link", link.string());
  }
  sync_parent(link);
}

std::vector<fs::path> list_directory(const fs::path& path) {
  std::vector<fs::path> entries;
  boost::system::error_code error;
  for (fs::directory_iterator at(path, error), end; !error && at != end; at.increment(error)) {
    entries.push_back(at->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::vector<fs::path> expand_glob(const fs::path& pattern) {
  std::vector<fs::path> paths;
  glob_t found{};
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    const std::span names(found.gl_pathv, found.gl_pathc);
    paths.assign(names.begin(), names.end());
  }
  ::globfree(&found);
  return paths;
}

bool is_present(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

bool has_entry(const fs::path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

bool is_readable(const fs::path& file) {
  boost::system::error_code unknown;
  return fs::is_regular_file(file, unknown) && ::access(file.c_str(), R_OK) == 0;
}

bool is_runnable(const fs::path& file) {
  boost::system::error_code unknown;
  return fs::is_regular_file(file, unknown) && ::access(file.c_str(), X_OK) == 0;
}

std::uint64_t size_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) {
    throw system_failure("read", file.string());
  }
  return status.st_size;
}

bool is_within(const fs::path& path, const fs::path& directory) {
  return directory == "/" || (path.string() + "/").starts_with(directory.string() + "/");
}

void require_private(const fs::path& path) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) {
    throw system_failure("read", path.string());
  }
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw Error(
        "{} can be changed by another user, so bootsift will not act on it. If you trust what it holds, make "
        "it root's and run `chmod go-w` on it.",
        path.string());
  }
}

}  // namespace bootsift
