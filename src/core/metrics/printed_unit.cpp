#include "core/metrics/printed_unit.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace bootsift {
namespace {

std::string without_multiplier(const UnitParts& parts) {
  return parts.per.empty() ? parts.head : parts.head + "/" + parts.per;
}

/// Whether the "m" of "mops" or "mbps" is all that keeps it from converting. It may be milli or mega, or
/// belong to the word, as the "u" of "uops" does.
bool has_doubtful_prefix(const std::string& head, const std::string& other) {
  return head.size() > 1 && contains("mun", head.substr(0, 1)) && unit_factor(head.substr(1), other);
}

void refuse_doubtful(const std::string& suffix, const std::string& unit) {
  const std::string printed = split_unit(suffix).head;
  const std::string wanted = split_unit(unit).head;
  const bool may_be_minutes = printed == "m" && unit_factor(wanted, "s");
  if (may_be_minutes || has_doubtful_prefix(printed, wanted) || has_doubtful_prefix(wanted, printed)) {
    throw Error(
        "is in '{}', and it is not clear how '{}' converts to that. Spell its `unit` as it is printed, or "
        "have it printed in another",
        unit, suffix);
  }
}

/// The prefix that a unit has already, which the "k" of "12.3k" then only repeats.
double own_prefix(const UnitParts& unit) {
  if (const auto word = known_word(unit.head)) {
    return unit.multiplier * word->prefix;
  }
  const std::string letter = unit.head.substr(0, 1);
  return unit.multiplier * (contains("kKMG", letter) ? split_unit(letter).multiplier : 1);
}

/// "12.3k", and "12.3k widgets".
Conversion by_multiplier(const UnitParts& printed, const std::string& unit) {
  const double own = own_prefix(split_unit(unit));
  if (own == 1) {
    return {printed.multiplier, unit, without_multiplier(printed)};
  }
  // For a metric in KiB, a lone "k" is 1024 and an "M" is 1024 of those.
  const bool is_binary = printed.head.empty() && own > 1 && std::fmod(own, 1000) != 0;
  const double steps = std::round(std::log(printed.multiplier) / std::log(1000));
  // A number with no multiplier is taken to have the unit's prefix, so the two must never pass as alike.
  return {(is_binary ? std::pow(1024, steps) : printed.multiplier) / own, unit,
          trim("(a multiplier) " + without_multiplier(printed))};
}

/// "Kreq/s" for "ops/s": another name for what is counted. Nothing unless both are known to be counts.
std::optional<Conversion> by_count(const UnitParts& printed, const std::string& unit) {
  const UnitParts wanted = split_unit(unit);
  const auto from = known_word(printed.head);
  const auto to = known_word(wanted.head);
  if (!from || !to || from->dimension != Dimension::count || to->dimension != Dimension::count) {
    return std::nullopt;
  }
  const double factor = printed.multiplier * from->prefix / (wanted.multiplier * to->prefix);
  if (const auto per = unit_factor(printed.per, wanted.per)) {
    return Conversion{factor / *per, unit, from->stem};
  }
  return Conversion{factor, unit, without_multiplier({.head = from->stem, .per = printed.per})};
}

/// From the suffix to the unit that the number is said to be in.
Conversion by_suffix(const std::string& suffix, const std::string& unit) {
  if (suffix.empty()) {
    return {1, unit};
  }
  // "mb/s" is how many people write "MB/s".
  if (suffix != unit && lower_case(suffix) == unit && !suffix.ends_with("ps")) {
    return {1, unit, suffix};
  }
  if (const auto factor = unit_factor(suffix, unit)) {
    return {*factor, unit};
  }
  const UnitParts printed = split_unit(suffix);
  const UnitParts wanted = split_unit(unit);
  if (const auto head = unit_factor(printed.head, wanted.head); head && !printed.head.empty()) {
    return {printed.multiplier / wanted.multiplier * *head, unit,
            printed.per.empty() ? "" : "/" + printed.per};
  }
  if (const auto counted = by_count(printed, unit)) {
    return *counted;
  }
  if (lower_case(suffix) != lower_case(unit)) {
    refuse_doubtful(suffix, unit);
  }
  return printed.multiplier == 1 ? Conversion{1, unit, suffix} : by_multiplier(printed, unit);
}

/// For a metric with no `unit`.
Conversion by_suffix_alone(const UnitClues& clues) {
  const UnitParts printed = split_unit(clues.suffix);
  if (const auto standard = standard_unit(clues.suffix); standard && !clues.suffix_is_fixed) {
    return {unit_factor(clues.suffix, *standard).value(), *standard};
  }
  if (clues.suffix_is_fixed) {
    return {1, "", clues.suffix};
  }
  const std::string word = printed.multiplier == 1 ? clues.suffix : without_multiplier(printed);
  const bool is_unit = known_word(printed.head) || !printed.per.empty();
  return is_unit ? Conversion{printed.multiplier, word} : Conversion{printed.multiplier, "", word};
}

/// From the suffix to a unit that was captured, or given as `printed_in`.
Conversion to_stated_unit(const UnitClues& clues, const std::string& stated) {
  const std::string first_word = clues.suffix.substr(0, clues.suffix.find(' '));
  if (!clues.captured.empty() && (clues.suffix.starts_with(stated) || stated.starts_with(first_word))) {
    return {1, stated};
  }
  // `printed_in` corrects a tool that prints kB for KiB, or a word that the expression spells out.
  const auto factor = unit_factor(clues.suffix, stated);
  // Decimal and binary prefixes up to tera differ by less than this.
  constexpr double prefix_mix_up = 0.1;
  const bool is_corrected =
      factor && *factor != 1 && (clues.suffix_is_fixed || std::abs(*factor - 1) < prefix_mix_up);
  if (is_corrected && clues.captured.empty()) {
    return {1, stated, clues.suffix};
  }
  return by_suffix(clues.suffix, stated);
}

}  // namespace

Conversion convert_printed(const UnitClues& clues) {
  const std::string& stated = clues.captured.empty() ? clues.printed_in : clues.captured;
  if (stated.empty()) {
    return clues.wanted.empty() ? by_suffix_alone(clues) : by_suffix(clues.suffix, clues.wanted);
  }
  const auto factor = unit_factor(stated, clues.wanted);
  if (!factor && is_multiplier(stated) && clues.suffix.starts_with(stated)) {
    return by_suffix(clues.suffix, clues.wanted);
  }
  if (!factor) {
    throw Error("is in '{}', and '{}' cannot be converted to that", clues.wanted, stated);
  }
  const Conversion first_step = to_stated_unit(clues, stated);
  return {first_step.factor * *factor, clues.wanted, first_step.loose_word};
}

}  // namespace bootsift
