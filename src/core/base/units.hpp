#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

/// What turns a number of `from` into a number of `to`. Nothing unless they measure the same thing, for each
/// of the same thing: "us/op" and "ms/op", "Mbps" and "GiB/s", "k ops per second" and "Mops/min". A word that
/// is not known converts to itself with another prefix, as "Kwidgets" to "Mwidgets".
std::optional<double> unit_factor(std::string_view from, std::string_view to);

/// Seconds for a time and MB for a size, keeping what follows a slash. Nothing for other units, nor for the
/// short spellings of a link's speed ("Mbps", "Gb/s"), which nobody wants in bytes.
std::optional<std::string> standard_unit(std::string_view unit);

/// Whether the word stands for a large number and no more: "k", "Mi", "million".
bool is_multiplier(std::string_view word);

/// A unit taken apart: "k ops/s" is 1000, "ops" and "s", and "Mbps" is 1, "Mb" and "s".
struct UnitParts {
  /// Of a multiplier that is a word by itself.
  double multiplier = 1;
  std::string head;
  /// What follows the slash or "per".
  std::string per;
};
UnitParts split_unit(std::string_view unit);

enum class Dimension { time, size, physical, count };

/// A known word with any prefix, such as the head of a unit.
struct KnownWord {
  Dimension dimension;
  double prefix = 1;
  /// The word without its prefix.
  std::string stem;
};
std::optional<KnownWord> known_word(std::string_view word);

}  // namespace bootsift
