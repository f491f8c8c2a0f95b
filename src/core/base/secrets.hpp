#pragma once

#include "core/base/text.hpp"

namespace bootsift {

constexpr std::string_view secret_mask = "***";

/// Whether a variable or a flag of this name holds a password, a token or a key.
bool is_secret_name(std::string_view name);

/// Any text, without the values of secret names in `name=value`, or the passwords in URLs and iSCSI targets.
std::string mask_secrets(std::string_view text);

}  // namespace bootsift
