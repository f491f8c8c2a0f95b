#include "core/kernel/kconfig.hpp"

namespace bootsift {
namespace {

/// Names in the order of their first line, and each name's last line.
struct Options {
  Strings order;
  std::map<std::string, std::string> lines;

  void add(const Strings& more) {
    for (const auto& raw : more) {
      const std::string line = trim(replace_all(raw, "\xef\xbb\xbf", ""));
      if (const auto name = option_name(line); name && lines.insert_or_assign(*name, line).second) {
        order.push_back(*name);
      }
    }
  }

  [[nodiscard]] std::optional<std::string> value(const std::string& name) const {
    const auto found = lines.find(name);
    if (found == lines.end() || found->second.starts_with('#') || found->second == name + "=n") {
      return std::nullopt;
    }
    return found->second.substr(name.size() + 1);
  }
};

Options options_in(std::string_view kconfig) {
  Options options;
  options.add(split(kconfig, "\r\n"));
  return options;
}

/// These record the compiler, and the build sets them whatever a file says.
bool describes_toolchain(const std::string& name) {
  for (const auto& prefix :
       split("CC_VERSION CC_IS_ CC_HAS_ CC_CAN_ GCC_VERSION CLANG_VERSION AS_IS_ AS_VERSION LD_IS_ "
             "LD_VERSION LLD_VERSION PAHOLE_VERSION RUSTC_VERSION")) {
    if (name.starts_with("CONFIG_" + prefix)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> option_name(std::string_view line) {
  constexpr std::string_view unset = " is not set";
  if (line.starts_with("# CONFIG_") && line.ends_with(unset)) {
    return std::string(line.substr(2, line.size() - 2 - unset.size()));
  }
  if (line.starts_with("CONFIG_") && contains(line, "=")) {
    return std::string(line.substr(0, line.find('=')));
  }
  return std::nullopt;
}

std::optional<std::string> option_value(std::string_view kconfig, const std::string& name) {
  return options_in(kconfig).value(name);
}

Strings kconfig_differences(std::string_view good, std::string_view bad) {
  const Options before = options_in(good);
  const Options after = options_in(bad);
  Strings lines;
  for (const auto& name : after.order) {
    if (before.value(name) != after.value(name) && !describes_toolchain(name)) {
      lines.push_back(after.lines.at(name));
    }
  }
  for (const auto& name : before.order) {
    if (!after.lines.contains(name) && before.value(name) && !describes_toolchain(name)) {
      lines.push_back("# " + name + " is not set");
    }
  }
  return lines;
}

std::string with_options(std::string_view kconfig, const Strings& lines) {
  Options options = options_in(kconfig);
  options.add(lines);
  std::string text;
  for (const auto& name : options.order) {
    text += options.lines.at(name) + "\n";
  }
  return text;
}

}  // namespace bootsift
