#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

/// What a kernel image says of itself. An image in an unknown format says nothing.
struct ImageHeader {
  std::string release;
  /// The longest command line that the kernel takes, in bytes.
  std::optional<std::size_t> line_limit;
  /// A file smaller than this was cut short.
  std::uint64_t least_size = 0;
};

/// How much of an image parse_image_header() needs.
constexpr std::size_t image_header_size = 128 << 10;

ImageHeader parse_image_header(std::string_view bytes);

}  // namespace bootsift
