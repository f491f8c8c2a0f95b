#include "kernel/image.hpp"

#include <algorithm>

namespace bootsift {
namespace {

std::uint64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t i = size; i-- > 0;) {
    value = value << 8U | static_cast<unsigned char>(bytes[offset + i]);
  }
  return value;
}

std::string release_at(std::string_view bytes, std::size_t offset) {
  constexpr std::size_t longest = 64;
  const std::string_view text = bytes.substr(std::min(offset, bytes.size()), longest);
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c <= ' ' || c > '~' || c == '/'; })};
}

}  // namespace

// The offsets are those of the kernel's Documentation/arch/x86/boot.rst.
ImageHeader parse_image_header(std::string_view bytes) {
  constexpr std::size_t sector = 512;
  if (bytes.size() < 0x240 || bytes.substr(0x202, 4) != "HdrS" || little_endian(bytes, 0x206, 2) < 0x206) {
    return {};
  }
  const auto version_offset = static_cast<std::size_t>(little_endian(bytes, 0x20e, 2));
  const auto setup_sectors = little_endian(bytes, 0x1f1, 1);
  const auto paragraphs = little_endian(bytes, 0x1f4, 4);
  return {.release = version_offset == 0 ? "" : release_at(bytes, version_offset + sector),
          .line_limit = static_cast<std::size_t>(little_endian(bytes, 0x238, 4)),
          // The last 16-byte paragraph need not be full.
          .least_size = (setup_sectors + 1) * sector + paragraphs * 16 - 15};
}

}  // namespace bootsift
