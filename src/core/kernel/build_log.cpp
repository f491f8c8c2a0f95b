#include "core/kernel/build_log.hpp"

#include "core/base/pattern.hpp"

namespace bootsift {
namespace {

/// What a short memory, a broken kernel or a power cut in an earlier build looks like.
bool shows_sick_machine(std::string_view printed) {
  const Strings signs{"internal compiler error",
                      "Killed",
                      "Segmentation fault",
                      "Bus error",
                      "out of memory",
                      "Cannot allocate memory",
                      "Input/output error",
                      "file truncated",
                      "file format not recognized"};
  return std::ranges::any_of(signs, [&](const std::string& sign) { return contains(printed, sign); });
}

bool names_place_in_source(const std::string& line) {
  static const Pattern diagnostic(
      R"(\.(c|h|S|rs):\d+(:\d+)?: (fatal error|error|Error):|undefined reference to)");
  bool matches = false;
  diagnostic.for_each_match(line, [&](const Match& /*match*/) { matches = true; });
  // A generated file may be left over from another commit.
  return matches && !contains(line, "/generated/");
}

}  // namespace

std::optional<BuildError> first_build_error(std::string_view printed) {
  for (const auto& line : split(printed, "\n")) {
    if (contains(lower_case(line), "error:") || contains(line, "undefined reference")) {
      return BuildError{line, names_place_in_source(line) && !shows_sick_machine(printed)};
    }
  }
  return std::nullopt;
}

}  // namespace bootsift
