#include "core/kernel/build_inputs.hpp"

namespace bootsift {
namespace {

bool starts_with_any(std::string_view text, const Strings& prefixes) {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return text.starts_with(prefix); });
}

/// An include such as "../common.h" is recorded as it was written.
std::string without_dots(const std::string& path) {
  Strings parts;
  for (const auto& part : split(path, "/")) {
    if (part == ".." && !parts.empty()) {
      parts.pop_back();
    } else if (part != ".") {
      parts.push_back(part);
    }
  }
  return "/" + join(parts, "/");
}

}  // namespace

Bearing bearing_of(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::size_t dot = name.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : name.substr(dot);
  if (starts_with_any(path, {"Documentation/", "LICENSES/", "tools/testing/", "tools/perf/"}) ||
      is_one_of(name, {"MAINTAINERS", "CREDITS", "README", "COPYING", ".mailmap", ".gitignore"}) ||
      is_one_of(extension, {".rst", ".md"}) || name == "Kconfig" || name.starts_with("Kconfig.")) {
    // Kconfig.include holds macros, whose results also end in .config.
    return Bearing::none;
  }
  // The build's own tools are compiled under other rules.
  if (starts_with_any(path, {"scripts/", "tools/"})) {
    return Bearing::possible;
  }
  return is_one_of(extension, {".c", ".h", ".S", ".dts", ".dtsi"}) ? Bearing::if_read : Bearing::possible;
}

bool may_change_kconfig(std::string_view path) {
  return contains(path, "Kconfig") || bearing_of(path) == Bearing::possible;
}

bool may_change_module_interface(std::string_view path) {
  const Bearing bearing = bearing_of(path);
  return bearing == Bearing::possible || (bearing == Bearing::if_read && !path.ends_with(".c"));
}

bool is_among_inputs(const std::string& path, const Strings& words) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return contains(without_dots(word), "/" + path); });
}

}  // namespace bootsift
