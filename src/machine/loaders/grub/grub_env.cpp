#include "machine/loaders/grub/grub_env.hpp"

#include "core/base/error.hpp"

namespace bootsift {
namespace {

constexpr std::string_view env_signature = "# GRUB Environment Block\n";

/// Each with its newline. A backslash protects the next byte, and the padding is no line.
std::vector<std::string_view> env_lines(std::string_view block) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0, at = 0; at < block.size(); ++at) {
    if (block[at] == '\\' && block[start] != '#') {
      ++at;
    } else if (block[at] == '\n') {
      lines.push_back(block.substr(start, at + 1 - start));
      start = at + 1;
    }
  }
  return lines;
}

bool is_padding(std::string_view line) { return line.find_first_not_of("#\n") == std::string_view::npos; }

}  // namespace

std::optional<Variables> parse_grub_env(std::string_view block) {
  if (!block.starts_with(env_signature)) {
    return std::nullopt;
  }
  Variables variables;
  for (const auto line : env_lines(block)) {
    const auto equals = line.find('=');
    if (line.starts_with('#') || equals == std::string_view::npos) {
      continue;
    }
    std::string value;
    for (auto at = equals + 1; at + 1 < line.size(); ++at) {
      if (line[at] == '\\') {
        ++at;
      }
      value += line[at];
    }
    variables[std::string(line.substr(0, equals))] = value;
  }
  return variables;
}

Variables grub_env_variables(const std::optional<std::string>& block) {
  return parse_grub_env(block.value_or("")).value_or(Variables{});
}

std::string empty_grub_env(std::string_view comment) {
  constexpr std::size_t usual_size = 1024;
  std::string block = std::string(env_signature).append(comment);
  block.resize(usual_size, '#');
  return block;
}

std::string with_grub_variable(std::string_view block, const std::string& name,
                               const std::optional<std::string>& value) {
  std::string setting;
  if (value) {
    setting = name + "=" + replace_all(replace_all(*value, "\\", "\\\\"), "\n", "\\\n") + "\n";
  }
  std::string changed;
  for (const auto line : env_lines(block)) {
    // Padding that an editor ended with a newline would leave GRUB no room to write.
    if (is_padding(line)) {
      continue;
    }
    if (line.starts_with(name + "=")) {
      changed += setting;
      setting.clear();
    } else {
      changed += line;
    }
  }
  changed += setting;
  if (changed.size() > block.size()) {
    throw Error(
        "grubenv is full. Remove a variable that is no longer needed with `grub-editenv - unset NAME`.");
  }
  changed.resize(block.size(), '#');
  return changed;
}

}  // namespace bootsift
