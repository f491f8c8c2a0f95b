#include "machine/loaders/boot_next/load_option.hpp"

#include "core/kernel/bytes.hpp"

namespace bootsift {

std::optional<LoadOption> LoadOption::parse(std::string_view value) {
  constexpr std::size_t header_size = 6;
  const auto path_size = static_cast<std::size_t>(little_endian(value, 4, 2));
  std::size_t path_at = header_size;
  do {
    path_at += 2;
  } while (little_endian(value, path_at - 2, 2) != 0);
  if (path_at + path_size > value.size()) {
    return std::nullopt;
  }
  return LoadOption{std::string(value.substr(header_size, path_at - header_size)),
                    std::string(value.substr(path_at, path_size)),
                    std::string(value.substr(path_at + path_size))};
}

std::string LoadOption::value() const {
  constexpr std::uint64_t active = 1;
  return as_little_endian(active, 4) + as_little_endian(device_path.size(), 2) + description + device_path +
         arguments;
}

std::string file_device_path(std::string_view file) {
  // Each node has a type, a subtype and a size, which counts those four bytes.
  constexpr std::string_view file_node = "\x04\x04";
  constexpr std::string_view last_node = "\x7f\xff";
  return std::string(file_node)
      .append(as_little_endian(4 + file.size(), 2))
      .append(file)
      .append(last_node)
      .append(as_little_endian(4, 2));
}

}  // namespace bootsift
