#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// A file that a piece of shell runs.
struct ProgramWord {
  std::string word;
  /// Handed to an interpreter, and so found in the working directory and not on the PATH.
  bool is_script = false;
  /// In the first command, with no `||` after it: the whole fails if it is missing.
  bool is_needed = false;
};

/// The programs and scripts that are plain to see in it. A word that depends on a variable other than these,
/// or on a command's output, is left out. So is the shell's own, such as `cd`.
std::vector<ProgramWord> programs_in(std::string_view script, const Variables& variables);

}  // namespace bootsift
