#include "machine/adopt/default_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/loaders/bls_entry.hpp"
#include "machine/loaders/grub/grub_script.hpp"

namespace bootsift {
namespace {

/// `NAME=VALUE` at the start of a line of shell.
struct Assignment {
  std::size_t text = 0;
  /// Of the value, with its quotes.
  std::size_t begin = 0;
  std::size_t end = 0;
};

std::size_t shell_word_end(const std::string& text, std::size_t at) {
  for (char quote = 0; at < text.size() && (quote != 0 || !contains(" \t\r\n;", text.substr(at, 1))); ++at) {
    if (quote != '\'' && text[at] == '\\') {
      ++at;
    } else if (text[at] == quote || (quote == 0 && contains("'\"", text.substr(at, 1)))) {
      quote = text[at] == quote ? '\0' : text[at];
    }
  }
  return std::min(at, text.size());
}

/// The last first, so that changing one does not move the rest.
std::vector<Assignment> assignments_of(const Strings& texts, const std::string& variable) {
  std::vector<Assignment> found;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    std::size_t start = 0;
    for (const auto& line : lines_of(texts[index])) {
      const auto equals = line.find('=');
      const Strings before = split(line.substr(0, equals));
      if (equals != std::string::npos &&
          (before == Strings{variable} || before == Strings{"export", variable})) {
        found.insert(found.begin(),
                     {index, start + equals + 1, shell_word_end(texts[index], start + equals + 1)});
      }
      start += line.size();
    }
  }
  return found;
}

std::string for_double_quotes(std::string text) {
  for (const std::string special : {"\\", "\"", "$", "`"}) {
    text = replace_all(text, special, "\\" + special);
  }
  return text;
}

/// What a value's text would be between double quotes.
std::string inside_double_quotes(const std::string& value) {
  std::string inside;
  char quote = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = c == quote ? '\0' : c;
    } else if (quote == '\'') {
      inside += for_double_quotes({c});
    } else if (c != '\\') {
      inside += c;
    } else if (const std::string next = value.substr(++at, 1); next != "\n") {
      inside += quote == 0 ? for_double_quotes(next) : "\\" + next;
    }
  }
  return inside;
}

/// Quotes nest inside `$(...)`, so such a value is left as it is.
bool runs_command(const std::string& inside) {
  const std::string unescaped =
      replace_all(replace_all(replace_all(inside, "\\\\", ""), "\\$", ""), "\\`", "");
  return contains(unescaped, "$(") || contains(unescaped, "`");
}

std::string with_last_line(const std::string& text, const std::string& line) {
  return text + (text.empty() || text.ends_with('\n') ? "" : "\n") + line + "\n";
}

}  // namespace

Strings edit_grub_defaults(Strings texts, const FlagEdit& edit, const std::string& variable) {
  std::string spelt = for_double_quotes(format_grub_command(edit.added));
  bool is_computed = false;
  for (const std::string name : {"GRUB_CMDLINE_LINUX", "GRUB_CMDLINE_LINUX_DEFAULT"}) {
    for (const auto& [index, begin, end] : assignments_of(texts, name)) {
      const std::string old = inside_double_quotes(texts[index].substr(begin, end - begin));
      if (runs_command(old)) {
        is_computed = true;
        continue;
      }
      const bool takes_new_flags = name == variable && !is_computed;
      const std::string edited = edit_flags(old, edit, takes_new_flags ? spelt : "");
      if (takes_new_flags) {
        spelt.clear();
      }
      if (edited != old) {
        texts[index].replace(begin, end - begin, '"' + edited + '"');
      }
    }
  }
  if (!spelt.empty()) {
    std::string& text = is_computed ? texts.back() : texts.front();
    text = with_last_line(
        text, fmt::format("{0}=\"{1}{2}\"", variable, is_computed ? "$" + variable + " " : "", spelt));
  }
  return texts;
}

bool is_assigned(const Strings& texts, const std::string& variable) {
  return !assignments_of(texts, variable).empty();
}

std::string grub_default_value(const Strings& texts, const std::string& variable) {
  const auto found = assignments_of(texts, variable);
  return found.empty() ? ""
                       : inside_double_quotes(
                             texts[found[0].text].substr(found[0].begin, found[0].end - found[0].begin));
}

Strings set_grub_default(Strings texts, const std::string& variable, const std::string& value) {
  const std::string quoted = '"' + for_double_quotes(value) + '"';
  if (const auto found = assignments_of(texts, variable); found.empty()) {
    texts.front() = with_last_line(texts.front(), variable + "=" + quoted);
  } else {
    texts[found[0].text].replace(found[0].begin, found[0].end - found[0].begin, quoted);
  }
  return texts;
}

std::string edit_bls_options(std::string_view text, const FlagEdit& edit, const std::string& spelt) {
  constexpr std::string_view key = "options";
  std::string to_add = spelt;
  Strings lines = lines_of(text);
  for (auto& line : lines) {
    if (has_bls_key(line, key)) {
      const std::string old = trim(trim(line).substr(key.size()));
      const std::string edited = edit_flags(old, edit, to_add);
      to_add.clear();
      const auto end = line.find_last_not_of(" \t\r\n") + 1;
      line.replace(end - old.size(), old.size(), (old.empty() && !edited.empty() ? " " : "") + edited);
    }
  }
  // At the top, since a blank line ends the file for GRUB.
  return (to_add.empty() ? "" : "options " + to_add + "\n") + join(lines, "");
}

std::string with_default_entry(std::string_view text, const std::string& id) {
  Strings lines = lines_of(text);
  std::erase_if(lines, [](const std::string& line) { return has_bls_key(line, "default"); });
  return with_last_line(join(lines, ""), "default " + id);
}

}  // namespace bootsift
