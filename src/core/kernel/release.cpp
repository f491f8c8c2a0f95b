#include "core/kernel/release.hpp"

#include "core/base/pattern.hpp"

namespace bootsift {
namespace {

/// The groups of the first match, with the whole match first. Empty if there is none.
Strings first_match(const Pattern& pattern, std::string_view text) {
  Strings groups;
  pattern.for_each_match(text, [&](const Match& match) {
    if (groups.empty()) {
      groups.assign(match.begin(), match.end());
    }
  });
  return groups;
}

}  // namespace

Strings flavour_of(std::string_view release) {
  // Numbers other than a page size, git's marks, and the names that distributions give their own versions.
  static const Pattern of_version(R"(^(?:[0-9].*|g[0-9a-f]{7,}|dirty|(?:rc|git|deb|bpo|fc|el|lp)[0-9]*)$)");
  Strings words;
  for (const auto& word : split(release, "-+._~")) {
    if (is_one_of(word, {"4k", "16k", "64k", "64kb"}) || first_match(of_version, word).empty()) {
      add_once(words, word.substr(0, word.find_last_not_of("0123456789") + 1));
    }
  }
  return words;
}

std::optional<std::string> upstream_tag(std::string_view release) {
  static const Pattern version(R"(^([0-9]+\.[0-9]+)(\.[0-9]+)?(?:$|[-+._~]))");
  static const Pattern candidate(R"([-.~_0-9]rc([0-9]+))");
  static const Pattern snapshot(R"(-g[0-9a-f]{7,}|[.0-9]git[0-9a-f]|\.rc0\.|-next-)");
  const Strings numbers = first_match(version, release);
  if (numbers.empty() || !first_match(snapshot, release).empty()) {
    return std::nullopt;
  }
  const Strings rc = first_match(candidate, release);
  return "v" + numbers[1] + (numbers[2] == ".0" ? "" : numbers[2]) + (rc.empty() ? "" : "-rc" + rc[1]);
}

}  // namespace bootsift
