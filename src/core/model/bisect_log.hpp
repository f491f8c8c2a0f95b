#pragma once

#include "core/model/plan.hpp"

namespace bootsift {

/// The good, bad and skipped revisions of what `git bisect log` prints, each with its "FILE:LINE". The first
/// good and the first bad are the ends. A line that git would not write is an InputError.
Steering parse_bisect_log(std::string_view text, const std::string& file);

}  // namespace bootsift
