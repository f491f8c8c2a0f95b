#include "core/base/number.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace bootsift {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
/// Marks that only ever group thousands.
constexpr std::array<std::string_view, 7> grouping_marks{"'",      "_",      "\u00a0", "\u202f",
                                                         "\u2009", "\u2019", "\xa0"};
constexpr std::array<std::string_view, 7> point_and_exponent_marks{".", "e+", "e-", "E+", "E-", "e", "E"};

/// A stretch of the text. Whatever lies beyond the text's ends reads as a null character.
struct Stretch {
  std::string_view text;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::string_view inside() const { return text.substr(begin, end - begin); }
  [[nodiscard]] char before(std::size_t skip = 0) const {
    return skip < begin ? text[begin - skip - 1] : '\0';
  }
  [[nodiscard]] char after(std::size_t skip = 0) const {
    return end + skip < text.size() ? text[end + skip] : '\0';
  }
};

bool is_figure(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool all_figures(std::string_view text) { return std::ranges::all_of(text, is_figure); }

Stretch stretch_of(std::string_view text, std::string_view part) {
  const auto begin = static_cast<std::size_t>(part.data() - text.data());
  return {text, begin, begin + part.size()};
}

/// Grows over digits, and over marks that stand between two digits.
Stretch widened(Stretch number, bool over_commas) {
  std::vector<std::string_view> marks{"", over_commas ? "," : ""};
  marks.insert(marks.end(), grouping_marks.begin(), grouping_marks.end());
  marks.insert(marks.end(), point_and_exponent_marks.begin(), point_and_exponent_marks.end());
  const auto grow = [&](std::string_view mark) {
    const bool left =
        number.text.substr(0, number.begin).ends_with(mark) && is_figure(number.before(mark.size()));
    const bool right =
        number.text.substr(number.end).starts_with(mark) && is_figure(number.after(mark.size()));
    number.begin -= left ? mark.size() + 1 : 0;
    number.end += right ? mark.size() + 1 : 0;
    return left || right;
  };
  while (std::ranges::any_of(marks, grow)) {
  }
  if (number.before() == '.' && number.before(1) != '.' && !is_letter(number.before(1))) {
    --number.begin;
  }
  return number;
}

/// "1,234,567" without its marks, if they stand where thousands separators do.
std::optional<std::string> ungrouped(std::string_view whole) {
  const std::size_t first = whole.find_first_not_of(decimal_digits);
  if (first == std::string_view::npos) {
    return std::string(whole);
  }
  if (first == 0 || first > 3 || whole[0] == '0') {
    return std::nullopt;
  }
  std::string digits(whole.substr(0, first));
  for (std::size_t at = first; at < whole.size(); at += 4) {
    const std::string_view group = whole.substr(at + 1, 3);
    if (whole[at] != whole[first] || group.size() != 3 || !all_figures(group)) {
      return std::nullopt;
    }
    digits += group;
  }
  return digits;
}

std::optional<double> value_with(std::string_view printed, char point) {
  std::string text(printed);
  for (const auto mark : grouping_marks) {
    text = replace_all(text, mark, " ");
  }
  const std::size_t exponent = std::min(text.find_first_of("eE"), text.size());
  const std::size_t mark = std::min(text.find(point), exponent);
  const std::string fraction = mark < exponent ? text.substr(mark + 1, exponent - mark - 1) : "";
  const auto whole = ungrouped(text.substr(0, mark));
  if (!whole || !all_figures(fraction)) {
    return std::nullopt;
  }
  return to_double(fmt::format("0{}.{}0{}", *whole, fraction, text.substr(exponent)));
}

std::string quoted_part(std::string_view text) { return printable(text.substr(0, 60)); }

double unsigned_value(std::string_view printed, std::string_view decimal) {
  const auto with_point = decimal == "," ? std::nullopt : value_with(printed, '.');
  const auto with_comma = decimal == "." ? std::nullopt : value_with(printed, ',');
  // Commands run in the C locale, so "1.234" has a decimal point unless the plan says otherwise.
  if (with_point && with_comma && contains(printed, ",")) {
    throw Error(R"(found '{}', which is {} or {}. Say which: give the metric decimal = "." or decimal = ",")",
                quoted_part(printed), *with_point, *with_comma);
  }
  if (!with_point && !with_comma) {
    throw Error(
        "found '{}', which is not a number. Check the metric's `decimal` setting or, if these are several "
        "numbers, put the commas between them in the regular expression",
        quoted_part(printed));
  }
  return with_point ? *with_point : *with_comma;
}

/// Of a number that unsigned_value() has accepted.
double last_digit_worth(std::string_view printed, std::string_view decimal) {
  const char point = decimal != "," && value_with(printed, '.') ? '.' : ',';
  const std::size_t exponent = std::min(printed.find_first_of("eE"), printed.size());
  const std::size_t mark = printed.find(point);
  const std::size_t decimals = mark < exponent ? exponent - mark - 1 : 0;
  const double scale = to_double(fmt::format("1{}", printed.substr(exponent))).value_or(0);
  return std::min(scale, 1e100) / std::pow(10, static_cast<double>(decimals));
}

/// From the capture's first digit to its last.
Stretch captured_digits(const NumberPlace& place) {
  const std::string_view captured = place.captured;
  const std::size_t first = captured.find_first_of(decimal_digits);
  const std::size_t end = captured.find_last_of(decimal_digits) + 1;
  if (first == std::string_view::npos ||
      replace_all(std::string(captured.substr(0, first)), "\u2212", "-").find_first_not_of(" \t+-.,") !=
          std::string::npos ||
      captured.find_first_not_of(" \t\n.,eE+-", end) != std::string_view::npos) {
    throw Error("matched '{}', which is not a number", quoted_part(captured));
  }
  return stretch_of(place.text, captured.substr(first, end - first));
}

bool is_among_fields(const NumberPlace& place) {
  const Stretch captured = stretch_of(place.match, place.captured);
  return place.names_commas && (captured.before() == ',' || captured.after() == ',');
}

/// Refuses a piece of "1 234,5", which may as well be two columns, unless the expression covers the space.
void refuse_spaced_thousands(const Stretch& number, const Stretch& match) {
  const auto refuse_if_one = [&](std::size_t begin, std::size_t end) {
    const std::string_view both = widened({number.text, begin, end}, true).inside();
    if (contains(both, ",") && value_with(both, ',')) {
      throw Error("matched only a part of '{}'. Capture all of it, as ([0-9][0-9 ,]*) does",
                  quoted_part(both));
    }
  };
  if (number.before() == ' ' && is_figure(number.before(1)) && match.begin >= number.begin) {
    refuse_if_one(number.begin - 2, number.end);
  }
  if (number.after() == ' ' && is_figure(number.after(1)) && match.end <= number.end) {
    refuse_if_one(number.begin, number.end + 2);
  }
}

bool is_negative(const Stretch& number) {
  const char earlier = number.before(1);
  return number.text.substr(0, number.begin).ends_with("\u2212") ||
         (number.before() == '-' && earlier != '-' && !is_letter(earlier) && !is_figure(earlier));
}

/// The seconds in the "1h2m" that comes before the seconds of "1h2m3.5s".
double leading_seconds(Stretch number) {
  double seconds = 0;
  for (const auto& [letter, size] : {std::pair{'m', 60}, {'h', 3600}}) {
    if (number.before() == letter && is_figure(number.before(1))) {
      number = widened({number.text, number.begin - 2, number.begin - 1}, false);
      seconds += size * unsigned_value(number.inside(), ".");
    }
  }
  return seconds;
}

/// Refuses the minutes of "1m2.5s", and either half of "1:02.50".
void refuse_clock_part(const Stretch& number) {
  const bool leads = (number.after() == 'm' || number.after() == 'h') && is_figure(number.after(1));
  const bool before_colon = number.after() == ':' && is_figure(number.after(1)) &&
                            is_figure(number.after(2)) && number.after(3) == '.' &&
                            all_figures(number.inside());
  const bool after_colon = number.before() == ':' && is_figure(number.before(1)) &&
                           number.inside().find('.') == 2 && !is_letter(number.before(2)) &&
                           !is_letter(number.before(3)) &&
                           (number.before(1) != '0' || is_figure(number.before(2)));
  if (leads || before_colon || after_colon) {
    throw Error(
        "matched '{}', which is only a part of a time in minutes and seconds. Have it printed in seconds",
        quoted_part(number.inside()));
  }
}

/// The word that comes next on the line, past any blanks.
Stretch word_after(const Stretch& earlier) {
  constexpr std::array<std::string_view, 5> blanks{" ", "\t", "\u00a0", "\u202f", "\u2009"};
  Stretch word{earlier.text, earlier.end, earlier.end};
  const auto skip = [&](std::string_view blank) {
    const bool is_next = word.text.substr(word.end).starts_with(blank);
    word.begin = word.end += is_next ? blank.size() : 0;
    return is_next;
  };
  while (std::ranges::any_of(blanks, skip)) {
  }
  while (is_letter(word.after()) || word.after() == '/' || static_cast<unsigned char>(word.after()) >= 0x80) {
    ++word.end;
  }
  return word;
}

std::string_view suffix_of(const Stretch& number) {
  Stretch suffix = word_after(number);
  if (suffix.inside().empty() && (suffix.after() == '(' || suffix.after() == '[')) {
    const Stretch enclosed = word_after({suffix.text, suffix.end, suffix.end + 1});
    return enclosed.after() == ')' || enclosed.after() == ']' ? enclosed.inside() : suffix.inside();
  }
  const auto take_next_word = [&] {
    const Stretch next = word_after(suffix);
    suffix.end = next.inside().empty() ? suffix.end : next.end;
  };
  if (is_multiplier(suffix.inside())) {
    take_next_word();
  }
  if (is_one_of(word_after(suffix).inside(), {"per", "/"})) {
    take_next_word();
  }
  if (suffix.inside().ends_with('/') || suffix.inside() == "per" || suffix.inside().ends_with(" per")) {
    take_next_word();
  }
  return suffix.inside();
}

}  // namespace

PrintedNumber read_number(const NumberPlace& place, std::string_view decimal) {
  const Stretch digits = captured_digits(place);
  const Stretch number = widened(digits, !is_among_fields(place));
  if (is_letter(number.before()) &&
      contains(place.text.substr(number.begin, digits.begin - number.begin), ",")) {
    throw Error("found '{}' at the end of a word. Put what comes before the number in the regular expression",
                quoted_part(number.inside()));
  }
  refuse_spaced_thousands(number, stretch_of(place.text, place.match));
  refuse_clock_part(number);
  const std::string_view suffix = suffix_of(number);
  const double value = unsigned_value(number.inside(), decimal) +
                       (word_after(number).inside() == "s" ? leading_seconds(number) : 0);
  return {is_negative(number) ? -value : value, suffix, last_digit_worth(number.inside(), decimal)};
}

std::optional<double> spelt_number(std::string_view text, char decimal_mark) {
  if (const auto plain = decimal_mark == '.' || !contains(text, ".") ? to_double(text) : std::nullopt) {
    return plain;
  }
  const bool is_signed = text.starts_with('-') || text.starts_with('+');
  const std::string_view digits = text.substr(is_signed ? 1 : 0);
  const bool has_only_marks = std::ranges::all_of(digits, [](char c) {
    return is_figure(c) || std::isgraph(c & 0xff) == 0 || contains(".,'eE+-", {&c, 1});
  });
  const auto value = has_only_marks && !digits.empty() && is_figure(digits.back())
                         ? value_with(digits, decimal_mark)
                         : std::nullopt;
  return value && text.starts_with('-') ? -*value : value;
}

}  // namespace bootsift
