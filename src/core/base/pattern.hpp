#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/base/text.hpp"

namespace re2 {
class RE2;
}

namespace bootsift {

/// Parts of the searched text: the whole match, then each group. A group that took no part is empty.
using Match = std::vector<std::string_view>;

/// A user's regular expression. It runs in linear time on bytes, and `^` and `$` match at every line.
class Pattern {
 public:
  explicit Pattern(const std::string& regex);

  /// What is wrong with its syntax.
  [[nodiscard]] std::optional<std::string> problem() const;

  /// Where a Match holds each (?P<name>...).
  [[nodiscard]] const std::map<std::string, int>& named_groups() const;

  /// Where a Match holds the number: the group named `value`, or else the first with no name, or else the
  /// first. Nothing if there are no groups.
  [[nodiscard]] std::optional<int> value_group() const;

  void for_each_match(std::string_view text, const std::function<void(const Match&)>& visit) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

/// The names in braces in a text such as "{test}-x{copies}".
Strings placeholders(std::string_view text);

/// Replaces each placeholder, in one pass.
std::string fill_placeholders(std::string_view text,
                              const std::function<std::string(const std::string&)>& value_of);

}  // namespace bootsift
