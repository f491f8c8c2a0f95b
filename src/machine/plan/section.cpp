#include "machine/plan/section.hpp"

#include <algorithm>
#include <cmath>

namespace bootsift {
namespace {

/// The length of the TOML string or comment that `text` begins with; 1 if it begins with neither.
std::size_t token_length(std::string_view text) {
  const char first = text.front();
  if (first == '#') {
    return std::min(text.find('\n'), text.size());
  }
  if (first != '"' && first != '\'') {
    return 1;
  }
  const bool is_multi_line = text.starts_with(std::string(3, first));
  const std::string_view quotes = text.substr(0, is_multi_line ? 3 : 1);
  std::size_t at = quotes.size();
  while (at < text.size() && !text.substr(at).starts_with(quotes)) {
    const bool is_escape = first == '"' && text[at] == '\\';
    at += is_escape ? 2 : 1;
  }
  // A multi-line string may end in quotes of its own.
  return std::min(is_multi_line ? text.find_first_not_of(first, at) : at + 1, text.size());
}

/// toml++ recurses through the tables that a dotted key makes, with no limit, until the stack overflows.
void refuse_deep_nesting(std::string_view text, const std::string& file) {
  constexpr int deepest = 16;
  int brackets = 0;
  int dots_in_key = 0;
  for (std::size_t at = 0; at < text.size(); at += token_length(text.substr(at))) {
    const std::string_view character = text.substr(at, 1);
    if (character == ".") {
      ++dots_in_key;
    } else if (contains("=,\n", character)) {
      dots_in_key = 0;
    } else if (contains("[{", character)) {
      ++brackets;
    } else if (contains("]}", character)) {
      --brackets;
    }
    if (brackets > deepest || dots_in_key >= deepest) {
      throw InputError(
          "{}:{}: this is nested too deeply: over {} levels of brackets, or of dots in a key. Close the "
          "brackets, shorten the key, or put the text in quotes.",
          file, 1 + std::ranges::count(text.substr(0, at), '\n'), deepest);
    }
  }
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(
        "{}:1: this is not UTF-8 text. If it was saved as UTF-16 (\"Unicode\"), save it as UTF-8.", file);
  }
  // A carriage return would otherwise reach the shell from inside a multi-line command.
  const std::string lines = replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n");
  refuse_deep_nesting(lines, file);
  try {
    return toml::parse(lines, file);
  } catch (const toml::parse_error& error) {
    const std::string_view cause = error.description();
    const char* advice = "Text goes in straight quotes, as in key = \"value\".";
    if (contains(cause, "escape")) {
      advice = "Put text that has backslashes in single quotes, as in regex = '(\\d+)'.";
    } else if (contains(cause, "u00A0")) {
      advice = "That is a no-break space, perhaps from a web page. Type a plain space.";
    } else if (contains(cause, "'`'")) {
      advice = "Remove Markdown's ``` lines, and put text in straight quotes.";
    } else if (contains(cause, "utf-8")) {
      advice = "Save the file as UTF-8.";
    } else if (contains(cause, "redefine")) {
      advice = "Write each key and [table] once; tables that repeat take [[two brackets]].";
    }
    throw InputError("{}:{}: {}. {}", file, error.source().begin.line, cause, advice);
  }
}

std::string Value::where() const {
  const auto& source = node_->source();
  return fmt::format("{}:{}", source.path ? *source.path : "plan", std::max(source.begin.line, 1U));
}

InputError Value::error(std::string_view message) const { return InputError("{}: {}", where(), message); }

std::string Value::text() const {
  const auto* const string = node_->as_string();
  if (string == nullptr || string->get().find('\0') != std::string::npos) {
    throw error(fmt::format("'{0}' must be text in quotes, as in {0} = \"...\".", key_));
  }
  return string->get();
}

std::string Value::name() const {
  std::string name = trim(text());
  if (name.empty() || contains(name, "\n")) {
    throw error(fmt::format("'{}' must be one line of text, and not empty.", key_));
  }
  return name;
}

std::string Value::choice(const Strings& choices) const {
  std::string chosen = text();
  if (!is_one_of(chosen, choices)) {
    throw error(fmt::format("'{}' cannot be \"{}\". Write one of: {}.{}", key_, chosen, join(choices, ", "),
                            suggestion(chosen, choices)));
  }
  return chosen;
}

bool Value::boolean() const {
  if (!node_->is_boolean()) {
    throw error(fmt::format("'{}' must be true or false, without quotes.", key_));
  }
  return node_->as_boolean()->get();
}

int Value::integer(int least, int most) const {
  const auto* const value = node_->as_integer();
  if (value == nullptr || value->get() < least || value->get() > most) {
    throw error(fmt::format("'{}' must be a whole number from {} to {}, without quotes.", key_, least, most));
  }
  return static_cast<int>(value->get());
}

double Value::number(double least, double most) const {
  const auto value = node_->value<double>();
  if (!value || std::isnan(*value) || *value < least || *value > most) {
    throw error(fmt::format("'{}' must be a number from {} to {}, without quotes.", key_, least, most));
  }
  return *value;
}

Duration Value::duration(Duration least) const {
  const auto value = parse_duration(node_->value_or(std::string()));
  if (!value) {
    throw error(fmt::format(R"('{}' must be a length of time with its unit, such as "30s", "5m" or "1h30m". )"
                            "Give each number a unit, and write each unit once, the largest first.",
                            key_));
  }
  if (*value < least) {
    throw error(fmt::format("'{}' must be at least \"{}\".", key_, format_duration(least)));
  }
  return *value;
}

Strings Value::texts() const {
  Strings texts;
  for (const auto& item : items()) {
    texts.push_back(item.text());
  }
  return texts;
}

Words Value::words() const {
  const std::string line = join(texts(), " ");
  if (std::ranges::count(line, '"') % 2 != 0) {
    throw error(fmt::format("a quote is never closed in: {}", line));
  }
  Words words = parse_words(line);
  for (const auto& word : words) {
    if (word.empty() || word == "--" || word_name(word).starts_with("bootsift.")) {
      throw error(
          fmt::format("'{}' cannot be a flag: bootsift could not tell its trials apart. Remove it.", word));
    }
    if (printable(word) != word || contains(word, "\n")) {
      throw error(fmt::format("the flag '{}' holds a control character. Remove it.", word));
    }
  }
  return words;
}

std::string Value::scalar() const {
  if (const auto* const flag = node_->as_boolean()) {
    return flag->get() ? "true" : "false";
  }
  if (const auto* const whole = node_->as_integer()) {
    return std::to_string(whole->get());
  }
  if (const auto* const real = node_->as_floating_point()) {
    return fmt::format("{}", real->get());
  }
  return text();
}

const std::string& Value::variable_name() const {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (key_.empty() || !std::ranges::all_of(key_, allowed)) {
    throw error(fmt::format("'{}' cannot name a variable. Use letters, digits and '_'.", key_));
  }
  return key_;
}

Variables Value::variables() const {
  Variables variables;
  for (const auto& entry : entries()) {
    variables[entry.variable_name()] = entry.scalar();
  }
  return variables;
}

std::vector<Value> Value::some_items() const {
  auto all = items();
  if (all.empty()) {
    throw error(fmt::format("'{}' is empty. List at least one, or remove the line.", key_));
  }
  return all;
}

std::vector<Value> Value::items() const {
  if (!node_->is_array()) {
    return {*this};
  }
  std::vector<Value> items;
  for (const auto& item : *node_->as_array()) {
    items.emplace_back(item, key_);
  }
  return items;
}

std::vector<Value> Value::entries() const {
  if (!node_->is_table()) {
    throw error(
        fmt::format("'{0}' must be a table: write [{0}] once, with its keys on the lines below, or "
                    "{0} = {{ key = \"value\" }}.",
                    key_));
  }
  std::vector<Value> entries;
  for (const auto& [key, node] : *node_->as_table()) {
    entries.emplace_back(node, std::string(key.str()));
  }
  std::ranges::sort(entries, [](const Value& a, const Value& b) {
    return a.node().source().begin < b.node().source().begin;
  });
  return entries;
}

Section::Section(const Value& table, std::string_view title, std::string_view keys)
    : table_(table), title_(title) {
  const Strings known = split(keys);
  for (const auto& entry : table.entries()) {
    if (!is_one_of(entry.key(), known)) {
      const std::string nearest = suggestion(entry.key(), known);
      throw entry.error(fmt::format("unknown key '{}' in {}.{}", entry.key(), title,
                                    nearest.empty() ? " Its keys are: " + join(known, ", ") + "." : nearest));
    }
  }
}

std::optional<Value> Section::find(std::string_view key) const {
  const auto* const node = table_.node().as_table()->get(key);
  return node == nullptr ? std::nullopt : std::optional(Value(*node, std::string(key)));
}

Value Section::require(std::string_view key, std::string_view example) const {
  if (auto value = find(key)) {
    return *value;
  }
  throw table_.error(fmt::format("{} needs '{}'. Add a line such as: {} = {}", title_, key, key, example));
}

void Section::read(std::string_view key, std::string& field) const {
  if (const auto value = find(key)) {
    field = value->text();
  }
}

void Section::read(std::string_view key, bool& field) const {
  if (const auto value = find(key)) {
    field = value->boolean();
  }
}

void Section::read(std::string_view key, Duration& field, Duration least) const {
  if (const auto value = find(key)) {
    field = value->duration(least);
  }
}

}  // namespace bootsift
