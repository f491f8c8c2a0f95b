#include "core/base/pattern.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace bootsift {

Pattern::Pattern(const std::string& regex) {
  RE2::Options options;
  // In UTF-8 mode, `.` would not match the stray bytes that some benchmarks print.
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_log_errors(false);
  regex_ = std::make_shared<RE2>("(?m)" + regex, options);
}

std::optional<std::string> Pattern::problem() const {
  if (!regex_->ok()) {
    return fmt::format("the regular expression is not valid: {}. The syntax is RE2's.", regex_->error());
  }
  return std::nullopt;
}

const std::map<std::string, int>& Pattern::named_groups() const { return regex_->NamedCapturingGroups(); }

std::optional<int> Pattern::value_group() const {
  if (named_groups().contains("value")) {
    return named_groups().at("value");
  }
  const int groups = regex_->NumberOfCapturingGroups();
  for (int group = 1; group <= groups; ++group) {
    if (!regex_->CapturingGroupNames().contains(group)) {
      return group;
    }
  }
  return groups > 0 ? std::optional(1) : std::nullopt;
}

void Pattern::for_each_match(std::string_view text, const std::function<void(const Match&)>& visit) const {
  const re2::StringPiece input(std::to_address(text.begin()), text.size());
  const int count = std::max(regex_->NumberOfCapturingGroups(), 0) + 1;
  std::vector<re2::StringPiece> groups(count);
  Match match(count);
  for (std::size_t at = 0;
       at <= text.size() && regex_->Match(input, at, text.size(), RE2::UNANCHORED, groups.data(), count);) {
    std::ranges::transform(groups, match.begin(),
                           [](const auto& group) { return std::string_view(group.data(), group.size()); });
    visit(match);
    at = groups[0].data() - input.data() + std::max<std::size_t>(groups[0].size(), 1);
  }
}

Strings placeholders(std::string_view text) {
  Strings names;
  fill_placeholders(text, [&](const std::string& name) { return names.emplace_back(name); });
  return names;
}

std::string fill_placeholders(std::string_view text,
                              const std::function<std::string(const std::string&)>& value_of) {
  std::string filled;
  while (true) {
    const std::size_t open = text.find('{');
    const std::size_t close = text.find('}', open);
    if (close == std::string_view::npos) {
      return filled.append(text);
    }
    filled.append(text.substr(0, open))
        .append(value_of(std::string(text.substr(open + 1, close - open - 1))));
    text.remove_prefix(close + 1);
  }
}

}  // namespace bootsift
