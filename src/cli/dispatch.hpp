#pragma once

#include "core/base/text.hpp"

namespace bootsift {

enum class Exit { done = 0, failed = 1, bad_input = 2, regression = 3 };

/// Runs the command that the arguments name, and tells of any error.
Exit run_command_line(const Strings& arguments);

}  // namespace bootsift
