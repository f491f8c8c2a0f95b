#pragma once

#include "core/base/spelling.hpp"

namespace bootsift {

/// What reverting the culprit does to the bad end. `conflicts` also stands for a revert that does not build
/// or boot.
enum class RevertVerdict { fixes, partly, does_not_fix, conflicts };
template <>
inline constexpr auto spellings<RevertVerdict> = spelt_as("fixes", "partly", "does-not-fix", "conflicts");

}  // namespace bootsift
