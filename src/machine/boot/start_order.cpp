#include "machine/boot/start_order.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace bootsift {

std::string with_service_last(std::string_view order, const std::string& service) {
  constexpr std::string_view opening = "TARGETS =";
  std::string text;
  std::string others;
  for (std::string line : lines_of(without_service(order, service))) {
    if (line.starts_with(opening)) {
      others = trim(line.substr(opening.size()));
      line.insert(line.size() - (line.ends_with('\n') ? 1 : 0), " " + service);
    }
    text += line.ends_with('\n') ? line : line + "\n";
  }
  return fmt::format("{}{}: {}\n", text, service, others);
}

std::string without_service(std::string_view order, const std::string& service) {
  std::string text;
  for (const auto& line : lines_of(order)) {
    if (!line.starts_with(service + ":")) {
      text += replace_all(replace_all(line, " " + service + " ", " "), " " + service + "\n", "\n");
    }
  }
  return text;
}

}  // namespace bootsift
