#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// Whether the values of the flag of this name are known here: the mitigations, and a few more.
bool has_known_values(const std::string& name);

/// Why the kernel's parser for this flag would not take its value, and what it would take.
std::optional<std::string> value_fault(const std::string& word);

}  // namespace bootsift
