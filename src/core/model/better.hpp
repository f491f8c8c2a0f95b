#pragma once

#include "core/base/spelling.hpp"

namespace bootsift {

/// Which way a metric improves.
enum class Better { higher, lower };
template <>
inline constexpr auto spellings<Better> = spelt_as("higher", "lower");

}  // namespace bootsift
