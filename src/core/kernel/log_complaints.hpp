#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// The message in which the kernel says that it rejected or ignored this flag, if its log has one.
std::optional<std::string> complaint_about(const std::string& word, std::string_view kernel_log);

}  // namespace bootsift
