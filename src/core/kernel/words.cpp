#include "core/kernel/words.hpp"

#include <algorithm>

namespace bootsift {
namespace {

constexpr std::string_view kernel_spaces = " \t\n\v\f\r";

/// The kernel drops a quote that opens the word or its value, and then one that ends the word.
std::string without_quotes(std::string word) {
  bool quoted = word.starts_with('"');
  word.erase(0, quoted ? 1 : 0);
  const auto equals = word.find('=');
  if (equals != std::string::npos && word[equals + 1] == '"') {
    word.erase(equals + 1, 1);
    quoted = true;
  }
  if (quoted && word.ends_with('"')) {
    word.pop_back();
  }
  return word;
}

/// Which of its quotes the kernel dropped from a word that still holds some is found by trying each way.
std::string with_dropped_quotes(const std::string& word) {
  Strings values{word};
  if (const auto equals = word.find('='); equals != std::string::npos) {
    values.push_back(std::string(word).insert(equals + 1, "\""));
  }
  Strings spellings;
  for (const auto& value : values) {
    spellings.insert(spellings.end(), {value, value + '"', '"' + value + '"', '"' + value});
  }
  std::erase_if(spellings, [&](const std::string& text) { return parse_words(text) != Words{word}; });
  // One that leaves a quote open will only do at the end of a line.
  const auto closed = std::ranges::find_if(
      spellings, [](const std::string& text) { return std::ranges::count(text, '"') % 2 == 0; });
  return closed != spellings.end() ? *closed : spellings.empty() ? word : spellings.front();
}

std::string with_quotes(const std::string& word) {
  if (contains(word, "\"")) {
    return with_dropped_quotes(word);
  }
  const auto space = word.find_first_of(kernel_spaces);
  if (!word.empty() && space == std::string::npos) {
    return word;
  }
  const auto equals = word.find('=');
  const auto start = equals < space ? equals + 1 : 0;
  return word.substr(0, start) + '"' + word.substr(start) + '"';
}

std::string setting_of(std::string_view word) {
  std::string name = word_name(word);
  if (is_one_of(name, {"kpti", "nokaiser"})) {
    return "pti";
  }
  if (name.starts_with("no")) {
    return name.substr(name.starts_with("no_") ? 3 : 2);
  }
  return name;
}

bool repeats_on_purpose(const std::string& name) {
  static const Strings names = split(
      "console hugepagesz hugepages memmap acpi_osi dyndbg video pci ip nameserver crashkernel initrd "
      "modprobe.blacklist systemd.mask systemd.wants systemd.setenv rd.lvm.lv rd.lvm.vg rd.md.uuid "
      "rd.luks.uuid rd.luks.name rd.luks.options rd.driver.pre rd.driver.blacklist");
  return is_one_of(name, names);
}

}  // namespace

Words parse_words(std::string_view line) {
  Words words;
  for (auto at = line.find_first_not_of(kernel_spaces); at != std::string_view::npos;) {
    const auto start = at;
    for (bool quoted = false; at < line.size() && (quoted || !contains(kernel_spaces, line.substr(at, 1)));
         ++at) {
      quoted = quoted != (line[at] == '"');
    }
    words.push_back(without_quotes(std::string(line.substr(start, at - start))));
    at = line.find_first_not_of(kernel_spaces, at);
  }
  return words;
}

std::string format_words(const Words& words) {
  Strings parts(words.size());
  std::ranges::transform(words, parts.begin(), with_quotes);
  return join(parts, " ");
}

std::string word_name(std::string_view word) {
  return replace_all(std::string(word.substr(0, word.find('='))), "-", "_");
}

std::optional<std::string> word_value(std::string_view word) {
  const auto equals = word.find('=');
  return equals == std::string_view::npos ? std::nullopt
                                          : std::optional<std::string>(word.substr(equals + 1));
}

Words kernel_words(const Words& words) { return {words.begin(), std::ranges::find(words, "--")}; }

std::optional<std::string> last_value(const Words& words, std::string_view name) {
  std::optional<std::string> value;
  for (const auto& word : kernel_words(words)) {
    if (word_name(word) == name) {
      value = word_value(word).value_or("");
    }
  }
  return value;
}

bool fights(std::string_view a, std::string_view b) {
  return a == b || (setting_of(a) == setting_of(b) && !repeats_on_purpose(word_name(a)));
}

}  // namespace bootsift
