#pragma once

#include "machine/packages/byte_stream.hpp"

namespace bootsift {

/// No archive may unpack to more.
constexpr std::uint64_t most_unpacked_gibibytes = 32;
constexpr std::size_t most_archive_entries = 500'000;

/// Whether it begins as a .deb, an .rpm or a tarball does, or is compressed and damaged.
bool is_archive(const fs::path& file);

/// A regular file in an archive.
struct ArchivedFile {
  /// Relative, with no "." or "..", and through no link.
  std::string path;
  std::uint64_t size = 0;
  bool is_executable = false;
  /// For a hard link: the earlier file that it is. In an .rpm, the last of the links brings the bytes.
  std::string same_as;
  ByteStream bytes;
};

/// Shows `visit` each regular file, until it returns false. Returns the Version of a .deb, and nothing for
/// others. An archive that is damaged, passes the limits or has a path that leaves it is an InputError.
std::string read_archive(const fs::path& archive, const std::function<bool(const ArchivedFile&)>& visit);

/// Unpacks the regular files into an empty directory, as this user's and with modes of 644 or 755. No
/// symbolic link is made, so nothing is written outside it. Throws as read_archive() does.
void unpack_archive(const fs::path& archive, const fs::path& directory);

/// Writes a new file with such a mode, and the directories that it lacks.
void write_unpacked_file(const fs::path& file, const ByteStream& bytes, bool is_executable = false);

std::string whole_of(const ByteStream& bytes);

}  // namespace bootsift
