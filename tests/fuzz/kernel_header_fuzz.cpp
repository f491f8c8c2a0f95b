#include "fuzz.hpp"
#include "kernel/image.hpp"

using namespace bootsift;

void fuzz(const std::string& input) {
  // Where an x86 header begins. What comes before it is never read.
  constexpr std::size_t header_start = 0x1f1;
  parse_image_header(input);
  std::string image = std::string(header_start, '\0') + input;
  const ImageHeader header = parse_image_header(image);
  require(image.find(header.release) != std::string::npos, "the release is text from the image");
  require(header.release.size() <= 64 && header.release.find_first_of("/ \n\033") == std::string::npos,
          "the release is safe as a file name");
  require(header.least_size < (1ULL << 37U), "the size does not wrap round");
  if (!header.line_limit) {
    return;
  }
  constexpr std::size_t version_pointer = 0x20e;
  image.resize(0x400);
  image.replace(version_pointer, 2, {'\0', '\2'});
  const ImageHeader moved = parse_image_header(image + header.release + " (builder@host)");
  require(moved.release == header.release && moved.line_limit == header.line_limit,
          "a release that is written into a header reads back");
}
