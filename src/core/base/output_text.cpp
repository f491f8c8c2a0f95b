#include "core/base/output_text.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace bootsift {
namespace {

/// Of the sequence that `bytes` starts with. None reaches past the end of its line.
std::size_t escape_length(std::string_view bytes) {
  const auto skip = [&](std::size_t at, char low, char high) {
    while (at < bytes.size() && bytes[at] >= low && bytes[at] <= high) {
      ++at;
    }
    return at;
  };
  if (bytes.starts_with("\x1b]")) {
    const std::size_t end = std::min(bytes.find_first_of("\a\x1b\n", 2), bytes.size());
    return end + (bytes.substr(end).starts_with('\a') ? 1 : 0);
  }
  const std::size_t last = bytes.starts_with("\x1b[") ? skip(2, ' ', '?') : skip(1, ' ', '/');
  return last + (last < bytes.size() && bytes[last] >= '0' && bytes[last] <= '~' ? 1 : 0);
}

}  // namespace

std::string metric_name_from(const std::string& printed) {
  std::string name = lower_case(printable(printed));
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '+' && c != '.' && c != '_'; },
      ' ');
  return join(split(name), "-");
}

std::string plain_output(std::string_view bytes) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (bytes.starts_with(byte_order_mark)) {
    bytes.remove_prefix(byte_order_mark.size());
  }
  std::string plain;
  for (std::size_t escape = 0; (escape = bytes.find('\x1b')) != std::string_view::npos;) {
    plain += bytes.substr(0, escape);
    bytes.remove_prefix(escape + escape_length(bytes.substr(escape)));
  }
  plain += bytes;
  if (contains(plain, "\r")) {
    plain = replace_all(std::move(plain), "\r\n", "\n");
    std::ranges::replace(plain, '\r', '\n');
  }
  return plain;
}

}  // namespace bootsift
