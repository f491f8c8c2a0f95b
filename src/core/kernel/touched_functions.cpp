#include "core/kernel/touched_functions.hpp"

#include "core/base/pattern.hpp"

namespace bootsift {
namespace {

/// The function whose definition begins on this line, if one does.
std::optional<std::string> defined_on(std::string_view line) {
  static const Pattern by_macro(R"(^(?:(?:COMPAT_)?(SYSCALL_DEFINE)\d|SYM_(?:FUNC|CODE)_START\w*)\((\w+))");
  static const Pattern plain(R"(^(?:[A-Za-z_][\w \t*]*[ \t*])?([A-Za-z_]\w*)\([^;]*$)");
  std::optional<std::string> name;
  by_macro.for_each_match(
      line, [&](const Match& match) { name = (match[1].empty() ? "" : "sys_") + std::string(match[2]); });
  plain.for_each_match(line, [&](const Match& match) { name = name.value_or(std::string(match[1])); });
  return name;
}

}  // namespace

Strings touched_functions(std::string_view diff) {
  constexpr std::size_t most = 2000;
  Strings touched;
  std::optional<std::string> current;
  for (const auto& line : split(diff, "\r\n")) {
    if (line.starts_with("@@ ")) {
      const std::size_t end = line.find("@@ ", 3);
      current = end == std::string::npos ? std::nullopt : defined_on(line.substr(end + 3));
      continue;
    }
    if (!contains(" +-", line.substr(0, 1)) || line.starts_with("--- ") || line.starts_with("+++ ")) {
      current.reset();
      continue;
    }
    const std::string code = line.substr(1);
    if (const auto name = defined_on(code)) {
      current = name;
    }
    if (current && line[0] != ' ' && !trim(code).empty() && touched.size() < most) {
      add_once(touched, *current);
    }
    if (code.starts_with('}') || code.starts_with("SYM_FUNC_END") || code.starts_with("SYM_CODE_END")) {
      current.reset();
    }
  }
  return touched;
}

bool is_symbol_of(const std::string& symbol, const std::string& function) {
  const std::string whole = symbol.substr(0, symbol.find('.'));
  return whole == function ||
         (function.starts_with("sys_") && whole.starts_with("__") && whole.ends_with("_" + function));
}

}  // namespace bootsift
