#pragma once

#include <string>

namespace bootsift {

/// All that a metric and the output say of one number's unit. Any may be empty.
struct UnitClues {
  /// The metric's `unit`, with its placeholders filled in.
  std::string wanted;
  /// The group named `unit`.
  std::string captured;
  std::string printed_in;
  /// What is printed after the number. It may be a unit, or just the rest of the sentence.
  std::string suffix;
  /// The regular expression spells the suffix out, so its writer knew of it.
  bool suffix_is_fixed = false;
};

struct Conversion {
  /// Turns the printed number into one of `unit`.
  double factor = 1;
  std::string unit;
  /// What is left of the suffix when it cannot be converted to `unit`, as "widgets" for "points". The
  /// number is then taken to be in `unit`, which is sound for as long as this word stays the same.
  std::string loose_word;
};

/// A unit that is stated and cannot be converted, or whose prefix could mean two things, is an Error, worded
/// to follow "the metric 'x' ".
Conversion convert_printed(const UnitClues& clues);

}  // namespace bootsift
