#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace bootsift {

/// Plain text that fits a terminal and cannot steer it. Whatever is too long is wrapped, never cut.
class Page {
 public:
  static constexpr std::size_t width = 80;

  /// Separates what follows from what came before, if anything did.
  void gap();
  /// Starts after `lead`, which is short and trusted, and goes on at column `hang`.
  void paragraph(std::string_view text, std::string_view lead = "", std::size_t hang = 0);
  /// Indented columns, with one letter of `alignment` for each: 'l' or 'r'. The widest are wrapped to fit.
  void table(const std::vector<Strings>& rows, std::string_view alignment);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void columns(const std::vector<Strings>& rows, std::string_view alignment);

  std::string text_;
};

}  // namespace bootsift
