#pragma once

#include "core/model/plan.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// The plan's text. A file that cannot be read, or is over 1 MiB, is an InputError.
std::string read_plan_text(const fs::path& file);

/// Anything wrong is an InputError that gives the file, the line and what to write instead.
/// The plan's origin takes this process's PATH and HOME.
Plan parse_plan(std::string_view text, const fs::path& file);

}  // namespace bootsift
