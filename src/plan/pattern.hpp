#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace bootsift {

/// A user's regular expression. It runs in linear time on bytes, and `^` and `$` match at every line.
class Pattern {
 public:
  explicit Pattern(const std::string& regex);

  /// What is wrong with it, and what to write instead.
  [[nodiscard]] std::optional<std::string> problem() const;

  /// The first group of the last match, as a part of `text`.
  [[nodiscard]] std::optional<std::string_view> last_capture(std::string_view text) const;

 private:
  std::shared_ptr<const re2::RE2> regex_;
};

}  // namespace bootsift
