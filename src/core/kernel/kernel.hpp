#pragma once

#include "core/base/spelling.hpp"
#include "core/base/text.hpp"

namespace bootsift {

enum class Packaging { archives, build_tree, image };
template <>
inline constexpr auto spellings<Packaging> = spelt_as("archives", "build-tree", "image");

/// A kernel that was built elsewhere, and has to be installed before it can be booted.
struct ReadyMade {
  Packaging packaging = Packaging::archives;
  /// The packages or tarballs that make one kernel, or the one build tree, or the one image.
  Strings paths;
  /// For an image: the directory of its modules.
  std::string modules;
  /// Of its content at `start`. One that has changed since is not installed.
  std::string digest;

  bool operator==(const ReadyMade&) const = default;
};

/// A kernel that can be booted. Its paths are ones that this process can open.
struct Kernel {
  /// What `uname -r` will say. Empty for an image that does not tell.
  std::string release;
  std::string image;
  /// Microcode first.
  Strings initrds;
  /// Changes when the image is replaced, as by an upgrade that keeps the release.
  std::string fingerprint;
  /// With this, `image` is empty until it has been installed.
  std::optional<ReadyMade> ready_made;
  /// For a kernel that is linked anew for each boot: the seed of this image's layout, and whether it has had
  /// its boot.
  std::string layout;
  bool is_layout_spent = false;

  /// Whether both come from the same files.
  [[nodiscard]] bool is_same_as(const Kernel& other) const {
    return image == other.image && ready_made == other.ready_made;
  }
};

/// Version order: 6.9 before 6.12, and 6.7.0-rc1 before 6.7.0.
bool is_older(std::string_view a, std::string_view b);

}  // namespace bootsift
