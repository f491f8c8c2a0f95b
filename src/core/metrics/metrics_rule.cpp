#include "core/metrics/metrics_rule.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/metrics/printed_unit.hpp"

namespace bootsift {
namespace {

/// Whether there is a comma outside of [classes] and {counts}.
bool spells_out_comma(std::string_view regex) {
  static const Pattern piece(R"(\\.|\[(?:\\.|[^\]])*\]|\{[0-9,]*\}|,)");
  bool found = false;
  piece.for_each_match(regex, [&](const Match& match) { found = found || match[0].ends_with(','); });
  return found;
}

/// Whether the expression seems to match this word after the number and no other.
bool fixes_suffix(const MetricRule& rule, const Match& match, std::string_view words) {
  const std::string_view suffix = words.substr(0, words.find(' '));
  return std::to_address(suffix.end()) <= std::to_address(match[0].end()) && contains(rule.regex, suffix) &&
         !contains(rule.regex, "|") && !contains(rule.regex, std::string(suffix) + "?") &&
         !contains(rule.regex, std::string(suffix) + "]");
}

std::size_t offset_in(std::string_view window, const Match& match) { return match[0].data() - window.data(); }

const Variables* heading_at(const std::map<std::size_t, Variables>& headings, std::size_t at) {
  const auto after = headings.upper_bound(at);
  return after == headings.begin() ? nullptr : &std::prev(after)->second;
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
  const Conversion conversion =
      convert_printed({.wanted = printable(fill_placeholders(
                           rule_.unit, [&](const auto& name) { return group(name, match, heading); })),
                       .captured = printable(group("unit", match, heading)),
                       .printed_in = rule_.printed_in,
                       .suffix = join(split(printable(number.suffix)), " "),
                       .suffix_is_fixed = fixes_suffix(rule_, match, number.suffix)});
  sighting.unit = conversion.unit;
  sighting.loose_word = conversion.loose_word;
  sighting.value = number.value * conversion.factor;
  sighting.resolution = number.resolution * conversion.factor;
  if (!std::isfinite(sighting.value)) {
    throw Error("is too large");
  }
}

RuleSearch::Headings RuleSearch::headings_in(std::string_view window) const {
  Headings headings;
  if (carried_heading_) {
    headings[0] = *carried_heading_;
  }
  if (section_) {
    section_->for_each_match(window, [&](const Match& match) {
      Variables& heading = headings[offset_in(window, match)];
      for (const auto& [name, index] : section_->named_groups()) {
        heading[name] = trim(match[index]);
      }
    });
  }
  return headings;
}

std::string RuleSearch::name_of(const Match& match, const Variables& heading) const {
  return fill_placeholders(rule_.name, [&](const auto& part) { return group(part, match, heading); });
}

void RuleSearch::search(std::string_view window, std::size_t next) {
  const Headings headings = headings_in(window);
  std::map<std::size_t, Match> last_matches;
  pattern_.for_each_match(window, [&](const Match& match) {
    const Variables* const heading = heading_at(headings, offset_in(window, match));
    if (heading == nullptr || match[value_group_].empty() || sightings_.size() > most_names) {
      return;
    }
    const std::string name = name_of(match, *heading);
    const std::size_t index = std::ranges::find(sightings_, name, &Sighting::name) - sightings_.begin();
    if (index == sightings_.size()) {
      sightings_.push_back({.name = name});
    }
    last_matches[index] = match;
  });
  for (const auto& [index, match] : last_matches) {
    try {
      read(sightings_[index], window, match, *heading_at(headings, offset_in(window, match)));
      sightings_[index].problem.reset();
    } catch (const Error& error) {
      sightings_[index].problem = error.what();
    }
  }
  if (const Variables* const heading = heading_at(headings, next)) {
    carried_heading_ = *heading;
  }
}

std::vector<Sighting> RuleSearch::every_sighting(std::string_view text) const {
  const Headings headings = headings_in(text);
  std::vector<Sighting> found;
  pattern_.for_each_match(text, [&](const Match& match) {
    const Variables* const heading = heading_at(headings, offset_in(text, match));
    if (heading == nullptr || match[value_group_].empty()) {
      return;
    }
    Sighting& sighting = found.emplace_back(Sighting{.name = name_of(match, *heading)});
    for (const auto& [name, captured] : *heading) {
      sighting.heading = trim(sighting.heading + " " + captured);
    }
    try {
      read(sighting, text, match, *heading);
    } catch (const Error& error) {
      sighting.problem = error.what();
    }
    if (std::to_address(match[value_group_].end()) == std::to_address(text.end())) {
      sighting.problem =
          "ends the file with no line break, and so may be cut off. Get the whole file, or add one";
    }
  });
  return found;
}

}  // namespace bootsift
