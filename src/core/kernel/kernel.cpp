#include "core/kernel/kernel.hpp"

#include <tuple>

namespace bootsift {
namespace {

enum class Rank { candidate, end, letters, number };

/// Numbers compare by length first, so that none can overflow.
using VersionPart = std::tuple<Rank, std::size_t, std::string>;

std::vector<VersionPart> version_parts(std::string_view release) {
  const auto kind = [](unsigned char c) {
    return std::isdigit(c) != 0 ? Rank::number : std::isalpha(c) != 0 ? Rank::letters : Rank::end;
  };
  std::vector<VersionPart> parts;
  for (std::size_t start = 0, end = 0; start < release.size(); start = end) {
    const Rank rank = kind(release[start]);
    while (end < release.size() && kind(release[end]) == rank) {
      ++end;
    }
    std::string text(release.substr(start, end - start));
    if (rank == Rank::number) {
      text.erase(0, text.find_first_not_of('0'));
      parts.emplace_back(rank, text.size(), text);
    } else if (rank == Rank::letters) {
      parts.emplace_back(text == "rc" ? Rank::candidate : rank, 0, text);
    }
  }
  parts.emplace_back(Rank::end, 0, release);
  return parts;
}

}  // namespace

bool is_older(std::string_view a, std::string_view b) { return version_parts(a) < version_parts(b); }

}  // namespace bootsift
