#pragma once

#include <boost/filesystem/operations.hpp>
#include <boost/filesystem/path.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "machine/system/descriptor.hpp"

namespace bootsift {

namespace fs = boost::filesystem;

Descriptor open_file(const fs::path& path, int flags, unsigned mode = 0644);
void write_all(const Descriptor& file, std::string_view bytes, const fs::path& name);

/// The whole file. One over `limit` bytes is an InputError.
std::string read_file(const fs::path& path, std::size_t limit = 256 * mebibyte);

/// What a gzip file unpacks to.
std::string read_gzip_file(const fs::path& path);

/// At most `size` bytes, from `offset` on.
std::string read_part(const fs::path& path, std::uint64_t offset, std::size_t size);

/// Nothing if there is no such file.
std::optional<std::string> read_if_present(const fs::path& path);

/// For facts that a machine may not have: the trimmed text, or nothing if it cannot be read.
std::optional<std::string> read_fact(const fs::path& path);

/// Replaces the file so that a power cut leaves the old content or the new, and makes its directory if need
/// be. An existing file keeps its owner and mode.
void write_file(const fs::path& path, std::string_view bytes, unsigned mode = 0644);

/// The reverse of read_if_present(), which leaves alone a file that is already so.
void write_if_changed(const fs::path& path, const std::optional<std::string>& text, unsigned mode = 0644);

/// Removes what a write_file() to this path left, if a power cut stopped it.
void remove_unfinished_write(const fs::path& path);

/// Writes over a part of an existing file without moving it: for files that a boot loader finds by their
/// disk blocks.
void write_in_place(const fs::path& path, std::string_view bytes, std::uint64_t offset = 0);

/// Sets one value in /proc or /sys.
void write_setting(const fs::path& path, const std::string& value);

/// Replaces `to`, durably.
void rename_file(const fs::path& from, const fs::path& to);

/// Removes a file or a link durably, and never a directory. What is not there is no error.
void remove_file(const fs::path& path);
void remove_if_empty(const fs::path& directory);

/// Makes the directory, whatever the umask. Parents that it lacks are made readable by all.
void make_directory(const fs::path& path, unsigned mode = 0755);
void make_symlink(const fs::path& target, const fs::path& link);

/// The entries in name order; none if the directory cannot be read.
std::vector<fs::path> list_directory(const fs::path& path);

/// What a shell would make of a pattern with `*`, `?` or `[]`, in name order.
std::vector<fs::path> expand_glob(const fs::path& pattern);

/// Like fs::exists, but false rather than an exception where the user may not look.
bool is_present(const fs::path& path);
/// The same, but also true for a link that leads nowhere.
bool has_entry(const fs::path& path);

/// A regular file that this process may read, or run.
bool is_readable(const fs::path& file);
bool is_runnable(const fs::path& file);

std::uint64_t size_of(const fs::path& file);

/// Whether `path` is `directory` or lies below it, going by the names alone.
bool is_within(const fs::path& path, const fs::path& directory);

/// Throws an Error unless the file is this user's and nobody else can change it: for what decides what root
/// runs.
void require_private(const fs::path& path);

}  // namespace bootsift
