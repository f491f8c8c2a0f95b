#include "core/base/text.hpp"
#include "core/kernel/image.hpp"
#include "fuzz.hpp"

using namespace bootsift;

namespace {

ImageHeader checked_header(const std::string& image) {
  ImageHeader header = parse_image_header(image);
  require(header.release.size() <= 64 && header.release.find_first_of("/ \n\033") == std::string::npos,
          "the release is safe as a file name");
  require(header.least_size < (1ULL << 37U), "the size does not wrap round");
  require(header.is_unified ? header.is_efi_program == true : !header.built_in_line,
          "only a unified image has a line, and it is an EFI program");
  require(contains(image, header.built_in_line.value_or("")), "the line is text from the image");
  return header;
}

/// The start of a PE file, up to its table of `count` sections.
std::string efi_start(char count) {
  std::string start(0x58, '\0');
  start.replace(0, 2, "MZ").replace(0x40, 2, "PE");
  start[0x3c] = 0x40;
  start[0x46] = count;
  return start;
}

/// Puts the input where a fuzzer would take long to reach by itself.
void fuzz_wrapped(const std::string& input) {
  checked_header(efi_start(3) + input);
  checked_header(efi_start(0).replace(4, 12, {"zimg\x58\0\0\0\0\0\1\0", 12}) + input);

  const std::string arm64 = std::string(0x38, '\0') + "ARM\x64" + input.substr(0, 0xff00);
  const std::string release = checked_header(arm64).release;
  // A gzip header, then one block that is stored as it is.
  std::string gzipped("\x1f\x8b\x08\0\0\0\0\0\0\3\1", 11);
  for (const std::size_t byte : {arm64.size(), arm64.size() >> 8U, ~arm64.size(), ~arm64.size() >> 8U}) {
    gzipped += static_cast<char>(byte);
  }
  require(contains(input, "HdrS") || checked_header(gzipped + arm64).release == release,
          "gzip does not change the release");

  // One section, from 0x80 to the end of the file.
  std::string row = std::string(".linux").append(34, '\0');
  row[11] = row[19] = 1;
  row[20] = '\x80';
  const ImageHeader unified = checked_header(efi_start(1) + row + input);
  const ImageHeader bare = checked_header(input);
  require(bare.is_unified || (unified.release == bare.release && unified.line_limit == bare.line_limit),
          "a unified image speaks for the kernel in it");
}

}  // namespace

void fuzz(const std::string& input) {
  fuzz_wrapped(input);
  // Where an x86 header begins. What comes before it is never read.
  constexpr std::size_t header_start = 0x1f1;
  std::string image = std::string(header_start, '\0') + input;
  const ImageHeader header = checked_header(image);
  require(image.find(header.release) != std::string::npos, "the release is text from the image");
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
