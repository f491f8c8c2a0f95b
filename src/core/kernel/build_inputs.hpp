#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// Whether a change to one file of the kernel's source can change what is built from it.
enum class Bearing {
  none,
  /// Only if the build reads it, as Kbuild's .cmd files record for every source and header.
  if_read,
  /// Makefiles, scripts and whatever else Kbuild keeps no record of.
  possible,
};

/// `path` starts at the top of the tree. Kconfig files have no bearing of their own: they act through
/// .config.
Bearing bearing_of(std::string_view path);

/// Whether a change to this file can change what olddefconfig makes of a kconfig.
bool may_change_kconfig(std::string_view path);

/// Whether it can change what modules and the kernel take each other's types and functions to be, under one
/// kconfig. A .c file alone cannot.
bool may_change_module_interface(std::string_view path);

/// Whether one of the words of Kbuild's .cmd files names this file.
bool is_among_inputs(const std::string& path, const Strings& words);

}  // namespace bootsift
