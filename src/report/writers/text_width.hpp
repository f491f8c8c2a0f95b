#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace bootsift {

/// What a reader sees as one character: a letter with its accents, or an emoji with all its parts.
struct Grapheme {
  std::string_view bytes;
  /// On a terminal: 0, 1 or 2.
  std::size_t columns = 0;
};

/// They point into `text`. A byte that is not UTF-8 takes one column, as the U+FFFD that is printed for it.
std::vector<Grapheme> graphemes_of(std::string_view text);

/// The columns that one line of text takes on a terminal.
std::size_t text_width(std::string_view text);

}  // namespace bootsift
