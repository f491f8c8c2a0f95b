#include "plan/pattern.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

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
  if (regex_->NumberOfCapturingGroups() == 0) {
    return "the regular expression captures nothing. Put brackets round the number, as in 'took ([0-9.]+)'.";
  }
  return std::nullopt;
}

std::optional<std::string_view> Pattern::last_capture(std::string_view text) const {
  const re2::StringPiece input(std::to_address(text.begin()), text.size());
  std::array<re2::StringPiece, 2> groups;
  std::optional<std::string_view> last;
  for (std::size_t at = 0;
       at <= text.size() && regex_->Match(input, at, text.size(), RE2::UNANCHORED, groups.data(), 2);) {
    if (!groups[1].empty()) {
      last = {groups[1].data(), groups[1].size()};
    }
    at = groups[0].data() - input.data() + std::max<std::size_t>(groups[0].size(), 1);
  }
  return last;
}

}  // namespace bootsift
