#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bootsift {

using Strings = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::string trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool is_one_of(std::string_view text, const Strings& choices);
bool matches_glob(const std::string& pattern, const std::string& text);

/// Unless it is there already.
template <typename Item>
void add_once(std::vector<Item>& list, const std::type_identity_t<Item>& item) {
  if (std::ranges::find(list, item) == list.end()) {
    list.push_back(item);
  }
}

template <typename Items>
Strings names_of(const Items& items) {
  Strings names(items.size());
  std::ranges::transform(items, names.begin(), [](const auto& item) { return std::string(item.name); });
  return names;
}

/// The non-empty pieces between any of the separators.
Strings split(std::string_view text, std::string_view separators = " \t\r\n");
/// Every line, with its newline if it has one.
Strings lines_of(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string last_lines(std::string_view text, std::size_t count);

/// Only if the whole text is one finite number in the C locale.
std::optional<double> to_double(std::string_view text);
std::optional<std::int64_t> to_integer(std::string_view text);

/// "1 boot", "2 boots".
std::string counted(std::size_t count, std::string_view noun);

/// " Did you mean 'X'?" if one of the names is near the wrong one, and otherwise nothing.
std::string suggestion(std::string_view wrong, const Strings& names);

/// Valid UTF-8 that cannot steer a terminal: stray bytes and control characters, other than newline and
/// tab, become U+FFFD.
std::string printable(std::string_view text);

/// One word that /bin/sh and GRUB script both read as exactly this text.
std::string single_quoted(std::string_view text);

/// Replaces each @NAME@ in one pass, so that a value is never itself taken for a placeholder.
std::string fill_template(std::string_view text, const std::map<std::string, std::string>& values);

/// A stable 64-bit hash in hexadecimal, for naming things by their content. Not for security.
std::string digest(std::string_view bytes);

/// Reads the kernel's way of listing CPUs: "0-3,8".
std::optional<std::vector<int>> parse_cpu_list(std::string_view text);

}  // namespace bootsift
