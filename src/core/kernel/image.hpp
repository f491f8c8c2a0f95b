#pragma once

#include <cstdint>
#include <functional>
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
  /// Whether UEFI firmware can start the file as it is.
  std::optional<bool> is_efi_program;
  /// A unified kernel image: an EFI program with the kernel in its .linux section.
  bool is_unified = false;
  /// A unified image's .cmdline section.
  std::optional<std::string> built_in_line;
};

/// Gives `size` bytes of an image from `offset` on, or as many of them as there are.
using ImageReader = std::function<std::string(std::uint64_t offset, std::size_t size)>;

/// Knows x86's bzImage; arm64's Image, plain, gzipped or in an EFI zboot wrapper; and unified images of
/// these. It reads a few kilobytes, except on arm64, where the release has to be searched for.
ImageHeader parse_image_header(const ImageReader& image);
ImageHeader parse_image_header(std::string_view bytes);

}  // namespace bootsift
