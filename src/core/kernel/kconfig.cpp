#include "core/kernel/kconfig.hpp"

#include <charconv>

namespace bootsift {
namespace {

constexpr std::string_view off_ending = " is not set";
constexpr std::string_view left_out_ending = " is left out";

constexpr std::string_view no_break_space = "\xc2\xa0";

/// Without a byte order mark, or the no-break spaces of a web page, except in a string.
std::string bare_line(const std::string& raw) {
  const std::string line = replace_all(raw, "\xef\xbb\xbf", "");
  const std::size_t quote = std::min(line.find('"'), line.size());
  return trim(replace_all(line.substr(0, quote), no_break_space, " ") + line.substr(quote));
}

/// Kconfig ignores what follows a string's closing quote, or the first letter of y, m or n.
std::string value_as_read(const std::string& written) {
  if (!written.starts_with('"')) {
    return written.find_first_of("ymn") == 0 ? written.substr(0, 1) : written;
  }
  std::size_t end = 1;
  while (end < written.size() && written[end] != '"') {
    end += written[end] == '\\' ? 2U : 1U;
  }
  return written.substr(0, end + 1);
}

std::string tidy_line(const std::string& name, const std::string& line) {
  return line.starts_with('#') ? line_for_off(name)
                               : name + "=" + value_as_read(trim(line.substr(line.find('=') + 1)));
}

bool has_hex_prefix(std::string_view value) { return value.starts_with("0x") || value.starts_with("0X"); }

std::optional<std::uint64_t> hex_value(std::string_view value) {
  value.remove_prefix(has_hex_prefix(value) ? 2 : 0);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number, 16);
  return error == std::errc() && end == value.data() + value.size() ? std::optional(number) : std::nullopt;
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
  const std::string spaced = replace_all(std::string(line), no_break_space, " ");
  if (line.starts_with('#')) {
    const Strings words = split(spaced.substr(1));
    if (words.empty() || !words[0].starts_with("CONFIG_")) {
      return std::nullopt;
    }
    const bool is_about_it =
        join(words, " ").starts_with(line_for_off(words[0]).substr(2)) || line == line_for_left_out(words[0]);
    return is_about_it ? std::optional(words[0]) : std::nullopt;
  }
  if (line.starts_with("CONFIG_") && contains(line, "=")) {
    return trim(spaced.substr(0, spaced.find('=')));
  }
  return std::nullopt;
}

std::optional<std::string> garbled_line(std::string_view kconfig) {
  for (const auto& raw : split(kconfig, "\r\n")) {
    std::string line = bare_line(raw);
    const bool has_colours = contains(line, "\x1b");
    const bool looks_like_option = contains(line, "CONFIG_") || contains(line, "=y") || contains(line, "=m");
    if (looks_like_option && (has_colours || (!line.starts_with('#') && !option_name(line)))) {
      return line;
    }
  }
  return std::nullopt;
}

std::string line_for_off(const std::string& name) { return "# " + name + std::string(off_ending); }
std::string line_for_left_out(const std::string& name) { return "# " + name + std::string(left_out_ending); }

Kconfig::Kconfig(std::string_view text) { lay_over(split(text, "\r\n")); }

void Kconfig::lay_over(const Strings& lines) {
  std::map<std::string, std::size_t> last_place;
  for (std::size_t place = 0; place < names_.size(); ++place) {
    last_place[names_[place]] = place;
  }
  for (const auto& raw : lines) {
    const std::string line = bare_line(raw);
    const auto name = option_name(line);
    if (!name) {
      continue;
    }
    if (const auto earlier = last_place.extract(*name)) {
      names_[earlier.mapped()].clear();
      lines_.erase(*name);
    }
    if (line != line_for_left_out(*name)) {
      last_place[*name] = names_.size();
      names_.push_back(*name);
      lines_[*name] = tidy_line(*name, line);
    }
  }
  std::erase(names_, "");
}

std::optional<std::string> Kconfig::value(const std::string& name) const {
  const auto found = lines_.find(name);
  if (found == lines_.end() || found->second.starts_with('#') || found->second == name + "=n") {
    return std::nullopt;
  }
  return found->second.substr(name.size() + 1);
}

bool Kconfig::agrees_on(const std::string& name, const Kconfig& other) const {
  const auto ours = value(name);
  const auto theirs = other.value(name);
  if (ours && theirs && (has_hex_prefix(*ours) || has_hex_prefix(*theirs)) && hex_value(*ours)) {
    return hex_value(*ours) == hex_value(*theirs);
  }
  return ours == theirs;
}

std::string Kconfig::text() const {
  std::string text;
  for (const auto& name : names_) {
    text += line(name) + "\n";
  }
  return text;
}

std::optional<std::string> option_value(std::string_view kconfig, const std::string& name) {
  return Kconfig(kconfig).value(name);
}

Strings kconfig_differences(std::string_view good, std::string_view bad) {
  const Kconfig before(good);
  const Kconfig after(bad);
  Strings lines;
  for (const auto& name : after.names()) {
    if ((!before.has(name) || !before.agrees_on(name, after)) && !describes_toolchain(name)) {
      lines.push_back(after.line(name));
    }
  }
  for (const auto& name : before.names()) {
    if (!after.has(name) && !describes_toolchain(name)) {
      lines.push_back(line_for_left_out(name));
    }
  }
  return lines;
}

std::string with_options(std::string_view kconfig, const Strings& lines) {
  Kconfig options(kconfig);
  options.lay_over(lines);
  return options.text();
}

}  // namespace bootsift
