#pragma once

#include "core/base/spelling.hpp"

namespace bootsift {

/// Where a run stands.
enum class Phase { queued, running, paused, done, aborted, failed };
template <>
inline constexpr auto spellings<Phase> = spelt_as("queued", "running", "paused", "done", "aborted", "failed");

}  // namespace bootsift
