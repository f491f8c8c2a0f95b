#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

/// Where a regular expression found a number. `match` is a part of `text`, and `captured` a part of that.
struct NumberPlace {
  std::string_view text;
  std::string_view match;
  std::string_view captured;
  /// The expression spells out a comma, so one that it matched beside the capture separates fields.
  bool names_commas = false;
};

struct PrintedNumber {
  double value = 0;
  /// What follows it and may be its unit, as a part of the text: one word, or more as in "k ops per second".
  std::string_view suffix;
  /// What one in its last digit is worth: 0.01 for "1.50", and 100 for "1.5e3".
  double resolution = 0;
};

/// Reads the whole number of which the capture may be only a piece: its sign, thousands separators, decimal
/// mark and exponent, and the minutes of "1m2.5s". `decimal` is ".", "," or empty for "whichever fits".
/// What could mean two things is an Error, worded to follow "the metric 'x' ".
PrintedNumber read_number(const NumberPlace& place, std::string_view decimal);

/// A text that is one number and no more, with this decimal mark and any thousands separators.
std::optional<double> spelt_number(std::string_view text, char decimal_mark);

}  // namespace bootsift
