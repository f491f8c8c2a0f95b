#include "machine/loaders/grub/grub_script.hpp"

#include <algorithm>

namespace bootsift {
namespace {

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::size_t word_end(std::string_view script, std::size_t at) {
  for (char quote = 0; at < script.size(); ++at) {
    const char c = script[at];
    if (quote != '\'' && c == '\\') {
      ++at;
    } else if (quote != '\'' && script.substr(at, 2) == "${") {
      at = std::min(script.find('}', at), script.size());
    } else if (quote != 0) {
      quote = c == quote ? '\0' : quote;
    } else if (is_among(c, "'\"")) {
      quote = c;
    } else if (is_among(c, " \t\r\n;{}")) {
      break;
    }
  }
  return std::min(at, script.size());
}

/// Reads the variable that begins at `at`, just after its `$`, and leaves `at` on its last byte.
std::string variable_at(std::string_view word, std::size_t& at, const Variables& variables) {
  const bool braced = word.substr(at).starts_with('{');
  const std::size_t start = at + (braced ? 1 : 0);
  std::size_t end = start;
  while (end < word.size() && (braced ? word[end] != '}' : is_name_character(word[end]))) {
    ++end;
  }
  at = braced ? end : end - 1;
  const auto found = variables.find(std::string(word.substr(start, end - start)));
  return found == variables.end() ? "" : found->second;
}

void expand_word(std::string_view word, const Variables& variables, Strings& words) {
  // No real script comes near this, but `set a=$a$a` many times over would fill memory.
  constexpr std::size_t most_bytes = 16 << 10;
  std::size_t expanded = 0;
  std::optional<std::string> current;
  const auto add = [&](std::string_view text) { current = std::move(current).value_or("").append(text); };
  char quote = 0;
  for (std::size_t at = 0; at < word.size() && expanded < most_bytes; ++at) {
    const char c = word[at];
    if (quote != 0 ? c == quote : is_among(c, "'\"")) {
      quote = quote != 0 ? '\0' : c;
      add("");
    } else if (quote != '\'' && c == '\\' && at + 1 < word.size() &&
               (quote == 0 || is_among(word[at + 1], "$\"\\\n"))) {
      ++at;
      add(word[at] == '\n' ? "" : word.substr(at, 1));
    } else if (quote != '\'' && c == '$') {
      const std::string value = variable_at(word, ++at, variables).substr(0, most_bytes);
      expanded += value.size();
      for (const char letter : value) {
        if (quote != 0 || !is_among(letter, " \t\n")) {
          add({&letter, 1});
        } else if (current) {
          words.push_back(*current);
          current.reset();
        }
      }
    } else {
      add(word.substr(at, 1));
    }
  }
  if (current) {
    words.push_back(*current);
  }
}

}  // namespace

std::vector<GrubStatement> split_grub_script(std::string_view script) {
  std::vector<GrubStatement> statements(1);
  const auto end_statement = [&] {
    if (!statements.back().empty()) {
      statements.emplace_back();
    }
  };
  for (std::size_t at = 0; at < script.size();) {
    const char c = script[at];
    if (c == '#') {
      at = std::min(script.find('\n', at), script.size());
    } else if (script.substr(at, 2) == "\\\n") {
      at += 2;
    } else if (is_among(c, " \t\r")) {
      ++at;
    } else if (is_among(c, "\n;{}")) {
      if (c == '}') {
        end_statement();
      }
      if (is_among(c, "{}")) {
        statements.back().emplace_back(1, c);
      }
      end_statement();
      ++at;
    } else {
      const std::size_t end = word_end(script, at);
      statements.back().emplace_back(script.substr(at, end - at));
      at = end;
    }
  }
  end_statement();
  statements.pop_back();
  return statements;
}

Strings expand_grub_words(const GrubStatement& statement, const Variables& variables) {
  Strings words;
  for (const auto& word : statement) {
    expand_word(word, variables, words);
  }
  return words;
}

std::string format_grub_command(const Strings& words) {
  Strings parts;
  for (const auto& word : words) {
    const bool plain =
        std::ranges::all_of(word, [](char c) { return is_name_character(c) || is_among(c, "-+=./,:"); });
    parts.push_back(plain && !word.empty() ? word : single_quoted(word));
  }
  return join(parts, " ");
}

}  // namespace bootsift
