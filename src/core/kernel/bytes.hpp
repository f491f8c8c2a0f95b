#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace bootsift {

/// Both read as much of a field as there is.

inline std::string_view bytes_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  return bytes.substr(std::min(offset, bytes.size()), size);
}

inline std::uint64_t little_endian(std::string_view bytes, std::size_t offset, std::size_t size) {
  const std::string_view field = bytes_at(bytes, offset, size);
  std::uint64_t value = 0;
  for (std::size_t i = field.size(); i-- > 0;) {
    value = value << 8U | static_cast<unsigned char>(field[i]);
  }
  return value;
}

/// The reverse.
inline std::string as_little_endian(std::uint64_t value, std::size_t size) {
  std::string bytes;
  for (; bytes.size() < size; value >>= 8U) {
    bytes += static_cast<char>(value & 0xffU);
  }
  return bytes;
}

}  // namespace bootsift
