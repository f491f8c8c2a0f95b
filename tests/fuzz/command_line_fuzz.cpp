#include "core/kernel/flag_check.hpp"
#include "core/kernel/trial_line.hpp"
#include "fuzz.hpp"

using namespace bootsift;

/// The first line is the home line, and the rest are a config's flags.
void fuzz(const std::string& input) {
  const Words words = parse_words(input);
  require(parse_words(format_words(words)) == words, "a formatted line reads back as the same words");

  const auto newline = std::min(input.find('\n'), input.size());
  const Words home = owners_words(parse_words(input.substr(0, newline)));
  Words flags = parse_words(input.substr(newline));
  std::erase_if(flags, [](const std::string& word) { return flag_fault(word, "x86_64").has_value(); });
  const Words line = trial_line(make_recipe(home, {}, flags, {"panic=10"}), flags, "1-1-token");
  require(last_value(line, marker_name) == "1-1-token", "a trial's line carries its marker");
  require(!line_difference(line, line, flags), "a line that arrives intact is no mismatch");
}
