#pragma once

#include <string>

namespace bootsift {

/// What a file was when it was first used, so that a change to it can be noticed.
struct FileStamp {
  std::string path;
  /// Its size, inode and times. While these stay the same, the content need not be read again.
  std::string status;
  /// Of all its content.
  std::string digest;
};

}  // namespace bootsift
