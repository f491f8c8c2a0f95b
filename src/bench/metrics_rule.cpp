#include "bench/metrics_rule.hpp"

#include <algorithm>
#include <cmath>

#include "bench/number.hpp"
#include "plan/units.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

/// Whether there is a comma outside of [classes] and {counts}.
bool spells_out_comma(std::string_view regex) {
  static const Pattern piece(R"(\\.|\[(?:\\.|[^\]])*\]|\{[0-9,]*\}|,)");
  bool found = false;
  piece.for_each_match(regex, [&](const Match& match) { found = found || match[0].ends_with(','); });
  return found;
}

/// Whether the expression matches this word after the number and no other, so that it cannot change.
bool fixes_suffix(const MetricRule& rule, const Match& match, std::string_view suffix) {
  return std::to_address(suffix.end()) <= std::to_address(match[0].end()) && contains(rule.regex, suffix) &&
         !contains(rule.regex, "|") && !contains(rule.regex, std::string(suffix) + "?") &&
         !contains(rule.regex, std::string(suffix) + "]");
}

/// What the letter of "12.3k" multiplies by, unless the metric's own unit begins with it.
double multiplier(const PrintedNumber& number, const std::string& unit) {
  static const std::map<std::string_view, double> letters{{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}};
  const auto letter = letters.find(number.suffix.substr(0, number.suffix.find('/')));
  if (!number.suffix_touches || letter == letters.end()) {
    return 1;
  }
  const auto own = letters.find(std::string_view(unit).substr(0, 1));
  return letter->second / (own == letters.end() ? 1 : own->second);
}

}  // namespace

RuleSearch::RuleSearch(const MetricRule& rule)
    : rule_(rule), pattern_(rule.regex), value_group_(pattern_.value_group().value_or(0)) {
  if (rule.section.empty()) {
    carried_heading_.emplace();
  } else {
    section_.emplace(rule.section);
  }
}

std::string RuleSearch::group(const std::string& name, const Match& match, const Variables& heading) const {
  if (const auto own = pattern_.named_groups().find(name); own != pattern_.named_groups().end()) {
    return trim(match[own->second]);
  }
  return heading.contains(name) ? heading.at(name) : "";
}

void RuleSearch::read(Sighting& sighting, std::string_view window, const Match& match,
                      const Variables& heading) const {
  const PrintedNumber number =
      read_number({window, match[0], match[value_group_], spells_out_comma(rule_.regex)}, rule_.decimal);
  sighting.unit =
      printable(fill_placeholders(rule_.unit, [&](const auto& name) { return group(name, match, heading); }));
  std::string printed_in = group("unit", match, heading);
  if (printed_in.empty()) {
    printed_in = rule_.printed_in;
  }
  std::optional<double> factor = 1;
  if (!printed_in.empty()) {
    factor = unit_factor(printed_in, sighting.unit);
  } else if (!rule_.unit.empty() || !fixes_suffix(rule_, match, number.suffix)) {
    if (rule_.unit.empty()) {
      sighting.unit = printable(standard_unit(number.suffix).value_or(""));
    }
    factor = unit_factor(number.suffix, sighting.unit).value_or(multiplier(number, sighting.unit));
  }
  if (!factor) {
    throw Error("is in '{}', and '{}' cannot be converted to that", sighting.unit, printable(printed_in));
  }
  sighting.value = number.value * *factor;
  if (!std::isfinite(sighting.value)) {
    throw Error("is too large");
  }
}

void RuleSearch::search(std::string_view window, std::size_t next) {
  const auto offset = [&](const Match& match) -> std::size_t { return match[0].data() - window.data(); };
  std::map<std::size_t, Variables> headings;
  if (carried_heading_) {
    headings[0] = *carried_heading_;
  }
  if (section_) {
    section_->for_each_match(window, [&](const Match& match) {
      Variables& heading = headings[offset(match)];
      for (const auto& [name, index] : section_->named_groups()) {
        heading[name] = trim(match[index]);
      }
    });
  }
  const auto heading_at = [&](std::size_t at) {
    const auto after = headings.upper_bound(at);
    return after == headings.begin() ? nullptr : &std::prev(after)->second;
  };

  std::map<std::size_t, Match> last_matches;
  pattern_.for_each_match(window, [&](const Match& match) {
    const Variables* const heading = heading_at(offset(match));
    if (heading == nullptr || match[value_group_].empty() || sightings_.size() > most_names) {
      return;
    }
    const std::string name =
        fill_placeholders(rule_.name, [&](const auto& part) { return group(part, match, *heading); });
    const std::size_t index = std::ranges::find(sightings_, name, &Sighting::name) - sightings_.begin();
    if (index == sightings_.size()) {
      sightings_.push_back({.name = name});
    }
    last_matches[index] = match;
  });
  for (const auto& [index, match] : last_matches) {
    try {
      read(sightings_[index], window, match, *heading_at(offset(match)));
      sightings_[index].problem.reset();
    } catch (const Error& error) {
      sightings_[index].problem = error.what();
    }
  }
  if (const Variables* const heading = heading_at(next)) {
    carried_heading_ = *heading;
  }
}

}  // namespace bootsift
