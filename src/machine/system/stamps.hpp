#pragma once

#include "core/model/file_stamp.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// As FileStamp::status. Empty if there is no such file.
std::string status_of(const fs::path& file);

FileStamp stamp_of(const fs::path& file);

/// Of the names and contents of all that is in a directory. A link counts by its text.
std::string digest_of_tree(const fs::path& directory);

/// Whether the file now holds something else. One that is missing has not changed: it fails in its own way.
bool has_changed(const FileStamp& stamp);

}  // namespace bootsift
