#include "core/kernel/initrd.hpp"

#include <zlib.h>

#include <array>
#include <charconv>

#include "core/kernel/bytes.hpp"

namespace bootsift {
namespace {

constexpr std::size_t initrd_piece = 64 << 10;

std::uint64_t padded(std::uint64_t offset) { return (offset + 3) / 4 * 4; }

/// Where the cpio archive at `at` ends, by the kernel's early-userspace/buffer-format.rst.
std::optional<std::uint64_t> cpio_end(const ImageReader& initrd, std::uint64_t at) {
  constexpr std::size_t header_size = 110;
  constexpr std::string_view last_name{"TRAILER!!!\0", 11};
  while (true) {
    const std::string header = initrd(at, header_size + last_name.size());
    if (header.size() < header_size || !header.starts_with("07070")) {
      return std::nullopt;
    }
    const auto field = [&](std::size_t offset) {
      std::uint64_t value = 0;
      std::from_chars(&header[offset], &header[offset + 8], value, 16);
      return value;
    };
    const std::uint64_t name_size = field(94);
    const std::uint64_t content_size = field(54);
    at = padded(padded(at + header_size + name_size) + content_size);
    if (header.substr(header_size) == last_name) {
      return at;
    }
  }
}

bool is_gzip_cut_short(const ImageReader& initrd, std::uint64_t at) {
  constexpr int gzip_format = 16;
  z_stream stream{};
  int status = inflateInit2(&stream, gzip_format + MAX_WBITS);
  std::string packed;
  std::string unpacked(initrd_piece, '\0');
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      packed = initrd(at, initrd_piece);
      at += packed.size();
      stream.next_in = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_in = static_cast<uInt>(packed.size());
    }
    stream.next_out = reinterpret_cast<Bytef*>(unpacked.data());
    stream.avail_out = initrd_piece;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  return status != Z_STREAM_END;
}

/// Steps from block to block of one frame, by RFC 8878, without unpacking any.
bool is_zstd_cut_short(const ImageReader& initrd, std::uint64_t at, std::uint64_t size) {
  const auto descriptor = static_cast<unsigned>(little_endian(initrd(at + 4, 1), 0, 1));
  const bool has_window = (descriptor & 0x20U) == 0;
  const std::array<std::uint64_t, 4> dictionary_sizes{0, 1, 2, 4};
  const std::array<std::uint64_t, 4> length_sizes{has_window ? 0U : 1U, 2, 4, 8};
  const std::uint64_t checksum_size = (descriptor & 4U) != 0 ? 4 : 0;
  at += 5 + (has_window ? 1 : 0) + dictionary_sizes.at(descriptor & 3U) + length_sizes.at(descriptor >> 6U);
  while (at + 3 <= size) {
    const auto block = little_endian(initrd(at, 3), 0, 3);
    const bool repeats_one_byte = (block >> 1U & 3U) == 1;
    at += 3 + (repeats_one_byte ? 1 : block >> 3U);
    if ((block & 1U) != 0) {
      return at + checksum_size > size;
    }
  }
  return true;
}

/// Only padding, or the kernel's boot configuration, may follow an xz stream's closing letters.
bool is_xz_cut_short(const ImageReader& initrd, std::uint64_t size) {
  const std::string tail = initrd(size - std::min<std::uint64_t>(size, initrd_piece), initrd_piece);
  const std::string_view content = std::string_view(tail).substr(0, tail.find_last_not_of('\0') + 1);
  return !content.ends_with("YZ") && !content.ends_with("#BOOTCONFIG\n") && !content.ends_with("TRAILER!!!");
}

}  // namespace

bool is_initrd_cut_short(const ImageReader& initrd, std::uint64_t size) {
  constexpr std::uint64_t most_padding = 1 << 20;
  for (std::uint64_t at = 0, padding = 0; at < size && padding < most_padding;) {
    const std::string head = initrd(at, 512);
    if (head.starts_with('\0')) {
      const std::size_t zeros = std::min(head.find_first_not_of('\0'), head.size());
      at += zeros;
      padding += zeros;
    } else if (head.starts_with("07070")) {
      const auto end = cpio_end(initrd, at);
      if (!end) {
        return true;
      }
      at = *end;
    } else if (head.starts_with("\x1f\x8b")) {
      return is_gzip_cut_short(initrd, at);
    } else if (head.starts_with("\x28\xb5\x2f\xfd")) {
      return is_zstd_cut_short(initrd, at, size);
    } else {
      return head.starts_with(
                 "\xfd"
                 "7zXZ") &&
             is_xz_cut_short(initrd, size);
    }
  }
  return false;
}

}  // namespace bootsift
