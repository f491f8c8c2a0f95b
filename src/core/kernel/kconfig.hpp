#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// The option that a line of a .config is about: "CONFIG_X" for "CONFIG_X=y" and for "# CONFIG_X is not set".
std::optional<std::string> option_name(std::string_view line);

/// The first line that seems meant to set an option, and that Kconfig would pass over.
std::optional<std::string> garbled_line(std::string_view kconfig);

std::string line_for_off(const std::string& name);

/// A line of bootsift's own, which takes the option out of a kconfig and so leaves it to its default.
std::string line_for_left_out(const std::string& name);

/// The options of a .config or a fragment.
class Kconfig {
 public:
  explicit Kconfig(std::string_view text);

  /// Each line replaces the option's earlier one, and goes last: in a choice, Kconfig takes the last =y.
  void lay_over(const Strings& lines);

  /// In the order of their lines.
  [[nodiscard]] const Strings& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const { return lines_.contains(name); }
  [[nodiscard]] const std::string& line(const std::string& name) const { return lines_.at(name); }

  /// As Kconfig reads it, with a string's quotes. Nothing if the option is absent or off.
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const;
  [[nodiscard]] bool is_on(const std::string& name) const { return value(name).has_value(); }

  /// Absent counts as off, and a hexadecimal number may be spelt in any way.
  [[nodiscard]] bool agrees_on(const std::string& name, const Kconfig& other) const;

  /// Without comments.
  [[nodiscard]] std::string text() const;

 private:
  Strings names_;
  std::map<std::string, std::string> lines_;
};

std::optional<std::string> option_value(std::string_view kconfig, const std::string& name);

/// For each option that differs, the line that makes it as in the bad file. One that a file lacks may yet get
/// a default, so it differs from one that is off. They keep the bad file's order, in which an option mostly
/// follows those that it depends on.
Strings kconfig_differences(std::string_view good, std::string_view bad);

/// The options of `kconfig`, with these lines laid over them.
std::string with_options(std::string_view kconfig, const Strings& lines);

}  // namespace bootsift
