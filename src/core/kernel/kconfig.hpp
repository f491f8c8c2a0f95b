#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// The option that a line of a .config sets: "CONFIG_X" for "CONFIG_X=y" and for "# CONFIG_X is not set".
std::optional<std::string> option_name(std::string_view line);

/// An option's value as written. Nothing if it is absent or not set.
std::optional<std::string> option_value(std::string_view kconfig, const std::string& name);

/// For each option that differs, the line that gives it the bad file's value. They keep the bad file's order,
/// in which an option mostly follows those that it depends on.
Strings kconfig_differences(std::string_view good, std::string_view bad);

/// The options of `kconfig`, with these lines in place of its own. Comments are dropped.
std::string with_options(std::string_view kconfig, const Strings& lines);

}  // namespace bootsift
