#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

/// The value of one of the firmware's Boot#### variables, as the UEFI specification lays it out.
struct LoadOption {
  /// All three are bytes: the text is UTF-16.
  std::string description;
  std::string device_path;
  std::string arguments;

  /// Nothing if it is cut short.
  static std::optional<LoadOption> parse(std::string_view value);
  /// As an active entry.
  [[nodiscard]] std::string value() const;
};

/// A device path that is a file's name and no more. `file` is in UEFI's text.
std::string file_device_path(std::string_view file);

}  // namespace bootsift
