#include "machine/loaders/image_file.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/kernel/initrd.hpp"

namespace bootsift {
namespace {

ImageReader reader_of(const fs::path& file) {
  // A damaged header can point further than the file system lets anyone seek.
  return [file, end = size_of(file)](std::uint64_t offset, std::size_t size) {
    return offset < end ? read_part(file, offset, size) : "";
  };
}

}  // namespace

ImageHeader read_image_header(const fs::path& image) {
  return is_readable(image) ? parse_image_header(reader_of(image)) : ImageHeader{};
}

bool is_initrd_cut_short(const fs::path& initrd) {
  return is_readable(initrd) && is_initrd_cut_short(reader_of(initrd), size_of(initrd));
}

std::string fingerprint_of(const fs::path& image) {
  // On x86 the head holds the build's number and date, and the start of the compressed kernel.
  constexpr std::size_t head = 128 << 10;
  return is_readable(image) ? fmt::format("{}-{}", size_of(image), digest(read_part(image, 0, head))) : "";
}

}  // namespace bootsift
