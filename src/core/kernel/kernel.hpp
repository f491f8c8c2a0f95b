#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// A kernel that can be booted. Its paths are ones that this process can open.
struct Kernel {
  /// What `uname -r` will say. Empty for an image that does not tell.
  std::string release;
  std::string image;
  /// Microcode first.
  Strings initrds;
  /// Changes when the image is replaced, as by an upgrade that keeps the release.
  std::string fingerprint;
};

/// Version order: 6.9 before 6.12, and 6.7.0-rc1 before 6.7.0.
bool is_older(std::string_view a, std::string_view b);

}  // namespace bootsift
