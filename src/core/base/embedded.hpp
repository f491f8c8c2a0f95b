#pragma once

#include <map>
#include <string_view>

namespace bootsift {

/// The templates and presets compiled into the binary, by their path in the source tree.
const std::map<std::string_view, std::string_view>& embedded_files();

}  // namespace bootsift
