#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

struct Patch {
  /// Without "[PATCH 1/2]". Empty for a plain diff.
  std::string subject;
  /// Decoded, and fit for `git apply`.
  std::string diff;
};

/// The patches in a mailbox, a single mail or a plain diff, in order. A cover letter or a reply is passed
/// over. A file that is neither mail nor diff is an InputError. This runs the program git.
std::vector<Patch> read_series(const fs::path& file);

}  // namespace bootsift
