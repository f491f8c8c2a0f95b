#pragma once

#include "core/base/spelling.hpp"

namespace bootsift {

/// What a failed build is put down to, which decides what happens next.
enum class BuildBlame {
  /// The kernel that is running, or what earlier builds left, may be at fault. It is tried again at home, and
  /// from scratch.
  unknown,
  /// The source: a compile error, or a patch that does not apply. Trying again would change nothing.
  source,
  /// It would not be the kernel that the plan asked for, as when a kconfig line did not take.
  mismatch,
  /// The builder could not be reached or could not start the build. It is tried again for a while.
  builder,
};
template <>
inline constexpr auto spellings<BuildBlame> = spelt_as("unknown", "source", "mismatch", "builder");

}  // namespace bootsift
