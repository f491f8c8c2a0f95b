#include "boot/image_file.hpp"

#include <fmt/format.h>

#include "system/text.hpp"

namespace bootsift {

ImageHeader read_image_header(const fs::path& image) {
  if (!is_readable(image)) {
    return {};
  }
  // A damaged header can point further than the file system lets anyone seek.
  return parse_image_header([&, end = size_of(image)](std::uint64_t offset, std::size_t size) {
    return offset < end ? read_part(image, offset, size) : "";
  });
}

std::string fingerprint_of(const fs::path& image) {
  // On x86 the head holds the build's number and date, and the start of the compressed kernel.
  constexpr std::size_t head = 128 << 10;
  return is_readable(image) ? fmt::format("{}-{}", size_of(image), digest(read_part(image, 0, head))) : "";
}

}  // namespace bootsift
