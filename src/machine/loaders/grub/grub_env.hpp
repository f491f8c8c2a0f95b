#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// GRUB's environment block: a signature, name=value lines, and `#` up to a fixed size.
/// Nothing if the signature is missing, in which case GRUB will not use the file either.
std::optional<Variables> parse_grub_env(std::string_view block);

/// None if the file is missing or damaged.
Variables grub_env_variables(const std::optional<std::string>& block);

std::string empty_grub_env(std::string_view comment = "");

/// The block with one variable set or removed, at the same size and with every other line as it was.
/// Throws an Error if there is no room.
std::string with_grub_variable(std::string_view block, const std::string& name,
                               const std::optional<std::string>& value);

}  // namespace bootsift
