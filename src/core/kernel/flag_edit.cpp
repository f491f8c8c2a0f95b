#include "core/kernel/flag_edit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bootsift {
namespace {

/// Split at blanks outside quotes, however many layers of escapes stand before a quote.
Strings spelt_words(std::string_view text) {
  Strings words(1);
  char quote = 0;
  for (const char c : text) {
    if (quote == 0 && std::isspace(c & 0xff) != 0) {
      words.emplace_back();
      continue;
    }
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    }
    words.back() += c;
  }
  std::erase(words, "");
  return words;
}

std::string meaning_of(std::string word) {
  std::erase_if(word, [](char c) { return c == '\\' || c == '"' || c == '\''; });
  return word;
}

}  // namespace

bool FlagEdit::drops(const std::string& word) const {
  return is_one_of(word, dropped) ||
         std::ranges::any_of(varied, [&](const std::string& other) { return fights(word, other); });
}

std::optional<std::string> FlagEdit::shortfall(const Words& line) const {
  for (const auto& word : added) {
    if (!is_one_of(word, kernel_words(line))) {
      return fmt::format("lacks '{}'", word);
    }
  }
  for (const auto& word : kept) {
    if (!is_one_of(word, line)) {
      return fmt::format("lacks '{}', which every trial had", word);
    }
  }
  for (const auto& word : line) {
    if (drops(word) && !is_one_of(word, added)) {
      return fmt::format("still has '{}'", word);
    }
  }
  return std::nullopt;
}

FlagEdit edit_for(const Words& home, const LineRecipe& recipe, const Words& flags,
                  const Words& default_line) {
  Words dropped = home;
  std::erase_if(dropped, [&](const std::string& word) { return is_one_of(word, recipe.inherited); });
  Words kept = recipe.inherited;
  std::erase_if(kept, [&](const std::string& word) { return !is_one_of(word, default_line); });
  return {dropped, recipe.varied, flags, kept};
}

std::string edit_flags(std::string_view text, const FlagEdit& edit, const std::string& spelt) {
  const Strings before = spelt_words(text);
  Strings words = before;
  std::erase_if(words, [&](const std::string& word) { return edit.drops(meaning_of(word)); });
  const Strings additions = spelt_words(spelt);
  words.insert(std::ranges::find(words, "--"), additions.begin(), additions.end());
  return words == before ? std::string(text) : join(words, " ");
}

}  // namespace bootsift
