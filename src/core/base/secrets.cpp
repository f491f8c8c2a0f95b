#include "core/base/secrets.hpp"

#include <algorithm>
#include <cctype>

namespace bootsift {
namespace {

bool is_secret_part(const std::string& part) {
  const auto ends_part = [&](const std::string& ending) { return part.ends_with(ending); };
  static const Strings endings =
      split("password passwd passphrase passcode pass pw secret token psk apikey authkey credential");
  return !part.ends_with("bypass") && std::ranges::any_of(endings, ends_part);
}

/// The word that holds a position, up to that position.
std::string_view word_before(std::string_view text, std::size_t end) {
  const std::size_t start = text.substr(0, end).find_last_of(" \t\n") + 1;
  return text.substr(start, end - start);
}

/// Where the value after the `=` at `equals` ends. A quote can open the value or the whole word.
std::size_t value_end(std::string_view text, std::size_t equals) {
  bool is_quoted = std::ranges::count(word_before(text, equals), '"') % 2 == 1;
  std::size_t end = equals + 1;
  for (; end < text.size() && text[end] != '\n' && (is_quoted || std::isspace(text[end] & 0xff) == 0);
       ++end) {
    is_quoted = is_quoted != (text[end] == '"');
  }
  return end;
}

std::string mask_values(std::string_view text) {
  std::string masked;
  std::size_t copied = 0;
  for (auto equals = text.find('='); equals != std::string_view::npos;
       equals = text.find('=', std::max(equals + 1, copied))) {
    std::size_t start = equals;
    while (start > 0 &&
           (std::isalnum(text[start - 1] & 0xff) != 0 || contains("_-.", text.substr(start - 1, 1)))) {
      --start;
    }
    const std::string_view name = text.substr(start, equals - start);
    // A device-mapper table on the command line holds its disk's key.
    const bool holds_table = name.ends_with("mod.create") && contains(text.substr(equals), " crypt ");
    if (is_secret_name(name) || holds_table) {
      masked.append(text.substr(copied, equals + 1 - copied)).append(secret_mask);
      copied = value_end(text, equals);
    }
  }
  return masked.append(text.substr(copied));
}

/// What lies between the colon and the last `@` of `OPENINGuser:password@host`.
std::string mask_logins(std::string text, std::string_view opening) {
  for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
    const std::size_t user = at + opening.size();
    const std::string_view rest = std::string_view(text).substr(user, value_end(text, user - 1) - user);
    const std::size_t colon = rest.find(':');
    if (const std::size_t host = rest.rfind('@'); host != std::string_view::npos && colon < host) {
      text.replace(user + colon + 1, host - colon - 1, secret_mask);
    }
  }
  return text;
}

}  // namespace

bool is_secret_name(std::string_view name) {
  const Strings parts = split(lower_case(name), "._-");
  return std::ranges::any_of(parts, is_secret_part) ||
         (parts.size() > 1 && is_one_of(parts.back(), {"key", "pwd"}));
}

std::string mask_secrets(std::string_view text) {
  return mask_logins(mask_logins(mask_values(text), "://"), "iscsi:");
}

}  // namespace bootsift
