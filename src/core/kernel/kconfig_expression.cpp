#include "core/kernel/kconfig_expression.hpp"

#include <cctype>

namespace bootsift {
namespace {

bool is_symbol_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

bool is_option_token(const std::string& token) {
  return is_symbol_character(token.front()) && !is_one_of(token, {"y", "m", "n"}) && !to_integer(token) &&
         !token.starts_with("0x");
}

/// Of the token that `text` starts with.
std::size_t token_length(std::string_view text) {
  std::size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) {
      end += text[end] == '\\' ? 2U : 1U;
    }
    return std::min(end + 1, text.size());
  }
  if (text.starts_with("$(")) {
    int depth = 1;
    for (end = 2; end < text.size() && depth > 0; ++end) {
      depth += static_cast<int>(text[end] == '(') - static_cast<int>(text[end] == ')');
    }
    return end;
  }
  if (is_symbol_character(text[0])) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_symbol_character) - text.begin());
  }
  for (const std::string_view pair : {"&&", "||", "!=", "<=", ">="}) {
    if (text.starts_with(pair)) {
      return 2;
    }
  }
  return 1;
}

/// At each `separator` outside parentheses.
std::vector<Strings> split_expression(const Strings& expression, std::string_view separator) {
  std::vector<Strings> parts(1);
  int depth = 0;
  for (const auto& token : expression) {
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    if (depth == 0 && token == separator) {
      parts.emplace_back();
    } else {
      parts.back().push_back(token);
    }
  }
  return parts;
}

std::string operand_value(const std::string& token, const Kconfig& kconfig) {
  const std::string value = is_option_token(token) ? kconfig.value("CONFIG_" + token).value_or("n") : token;
  return replace_all(value, "\"", "");
}

bool comparison_holds(const std::string& left, const std::string& relation, const std::string& right) {
  const auto a = to_integer(left);
  const auto b = to_integer(right);
  const auto order = a && b ? *a <=> *b : left <=> right;
  if (relation == "!=") {
    return std::is_neq(order);
  }
  return contains(relation, std::is_eq(order) ? "=" : std::is_lt(order) ? "<" : ">");
}

/// A symbol, or a comparison of two.
Tristate evaluate_term(const Strings& term, const Kconfig& kconfig) {
  if (term.empty() || contains(join(term, " "), "$(")) {
    return Tristate::yes;
  }
  const std::string left = operand_value(term[0], kconfig);
  if (term.size() == 3) {
    return comparison_holds(left, term[1], operand_value(term[2], kconfig)) ? Tristate::yes : Tristate::no;
  }
  if (left == "m") {
    return Tristate::module;
  }
  return left == "y" ? Tristate::yes : Tristate::no;
}

}  // namespace

Strings kconfig_tokens(std::string_view line) {
  Strings tokens;
  while (!line.empty() && line[0] != '#') {
    const std::size_t length = token_length(line);
    if (std::isspace(static_cast<unsigned char>(line[0])) == 0) {
      tokens.emplace_back(line.substr(0, length));
    }
    line.remove_prefix(length);
  }
  return tokens;
}

std::vector<Strings> conjuncts_of(const Strings& expression) {
  if (expression.empty()) {
    return {};
  }
  return split_expression(expression, "||").size() > 1 ? std::vector<Strings>{expression}
                                                       : split_expression(expression, "&&");
}

Tristate evaluate_expression(const Strings& expression, const Kconfig& kconfig) {
  for (const std::string_view joiner : {"||", "&&"}) {
    if (const auto parts = split_expression(expression, joiner); parts.size() > 1) {
      std::vector<Tristate> values;
      values.reserve(parts.size());
      for (const auto& part : parts) {
        values.push_back(evaluate_expression(part, kconfig));
      }
      return joiner == "||" ? std::ranges::max(values) : std::ranges::min(values);
    }
  }
  if (expression.size() > 1 && expression[0] == "!" && !expression[1].starts_with("$(")) {
    const Tristate value = evaluate_expression({expression.begin() + 1, expression.end()}, kconfig);
    return static_cast<Tristate>(static_cast<int>(Tristate::yes) - static_cast<int>(value));
  }
  if (expression.size() > 1 && expression[0] == "(") {
    return evaluate_expression({expression.begin() + 1, expression.end() - 1}, kconfig);
  }
  return evaluate_term(expression, kconfig);
}

Strings options_named_in(const Strings& expression) {
  Strings names;
  for (const auto& token : expression) {
    if (is_option_token(token)) {
      add_once(names, "CONFIG_" + token);
    }
  }
  return names;
}

std::string expression_text(const Strings& expression) {
  std::string text;
  for (const auto& token : expression) {
    const bool is_joined = text.empty() || text.ends_with('(') || text.ends_with('!') || token == ")";
    text += (is_joined ? "" : " ") + token;
  }
  return text;
}

}  // namespace bootsift
