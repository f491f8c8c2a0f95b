#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

/// What turns a number of `from` into a number of `to`. Nothing unless they are the same, or are both
/// times or both sizes, for each of the same thing ("us/op" and "ms/op", "kB/sec" and "MiB/s").
std::optional<double> unit_factor(std::string_view from, std::string_view to);

/// Seconds for any time and MB for any size, keeping what follows a slash. Nothing for other units.
std::optional<std::string> standard_unit(std::string_view unit);

}  // namespace bootsift
