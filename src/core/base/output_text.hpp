#pragma once

#include <string>
#include <string_view>

namespace bootsift {

/// "Shell Scripts (8 concurrent)" as "shell-scripts-8-concurrent".
std::string metric_name_from(const std::string& printed);

/// Output as a terminal would show it, for searching: no escape sequences or byte-order mark, and a new line
/// for each carriage return.
std::string plain_output(std::string_view bytes);

}  // namespace bootsift
