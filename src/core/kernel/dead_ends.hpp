#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// Why a boot with this flag would never reach the boot service, or could not get home afterwards.
std::optional<std::string> dead_end_fault(const std::string& word);

}  // namespace bootsift
