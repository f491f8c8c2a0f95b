#include "report/writers/text_width.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace bootsift {
namespace {

constexpr utf8proc_int32_t replacement_character = 0xfffd;
/// Asks for the character before it to be drawn as an emoji.
constexpr utf8proc_int32_t emoji_selector = 0xfe0f;

struct CodePoint {
  utf8proc_int32_t value = 0;
  std::size_t size = 0;
};

CodePoint first_code_point(std::string_view text) {
  utf8proc_int32_t value = 0;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  const auto size = utf8proc_iterate(bytes, std::ssize(text), &value);
  return size > 0 ? CodePoint{value, static_cast<std::size_t>(size)} : CodePoint{replacement_character, 1};
}

std::size_t code_point_columns(utf8proc_int32_t value) {
  const bool is_flag_letter =
      utf8proc_get_property(value)->boundclass == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR;
  return is_flag_letter || value == emoji_selector ? 2 : static_cast<std::size_t>(utf8proc_charwidth(value));
}

}  // namespace

std::vector<Grapheme> graphemes_of(std::string_view text) {
  std::vector<Grapheme> graphemes;
  utf8proc_int32_t previous = 0;
  utf8proc_int32_t break_state = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint next = first_code_point(text.substr(at));
    if (at == 0 || utf8proc_grapheme_break_stateful(previous, next.value, &break_state)) {
      graphemes.emplace_back();
      start = at;
    }
    at += next.size;
    previous = next.value;
    // The parts of a grapheme are drawn in one place, so the widest decides.
    Grapheme& grapheme = graphemes.back();
    grapheme.bytes = text.substr(start, at - start);
    grapheme.columns = std::max(grapheme.columns, code_point_columns(next.value));
  }
  return graphemes;
}

std::size_t text_width(std::string_view text) {
  std::size_t width = 0;
  for (const auto& grapheme : graphemes_of(text)) {
    width += grapheme.columns;
  }
  return width;
}

}  // namespace bootsift
