#include "machine/bench/settled_units.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace bootsift {
namespace {

struct Label {
  std::string unit;
  std::string loose_word;

  [[nodiscard]] std::string describe() const {
    if (!loose_word.empty()) {
      return fmt::format("is followed by '{}'", loose_word);
    }
    return unit.empty() ? "has no unit" : fmt::format("is in '{}'", unit);
  }
};

std::optional<double> label_factor(const Label& from, const Label& to) {
  // Where a metric has no unit, its loose word is the nearest thing to one.
  if (from.unit.empty() || to.unit.empty()) {
    return unit_factor(from.unit + from.loose_word, to.unit + to.loose_word);
  }
  const auto units = unit_factor(from.unit, to.unit);
  const auto words = unit_factor(from.loose_word, to.loose_word);
  return units && words ? std::optional(*units * *words) : std::nullopt;
}

}  // namespace

SettledUnits::SettledUnits(std::vector<Metric> known, std::string_view words) : known_(std::move(known)) {
  for (const auto& line : split(words, "\n")) {
    const std::size_t tab = line.rfind('\t');
    words_[line.substr(0, tab)] = line.substr(tab + 1);
  }
}

const Metric* SettledUnits::known_as(const Metric& metric) const {
  const auto known = std::ranges::find_if(known_, [&](const Metric& other) {
    return other.benchmark == metric.benchmark && other.name == metric.name;
  });
  return known == known_.end() ? nullptr : &*known;
}

std::string SettledUnits::first_word(const Metric& known, const Reading& reading,
                                     const std::string& word) const {
  if (const auto noted = words_.find(known.name); noted != words_.end()) {
    return noted->second;
  }
  // A run that an earlier release began has no words, so this reading stands for its first.
  return known.unit.empty() ? reading.metric.unit + word : word;
}

Reading SettledUnits::convert(Reading reading, const std::string& word) const {
  const Metric* const known = known_as(reading.metric);
  if (known == nullptr) {
    return reading;
  }
  const Label now{reading.metric.unit, word};
  const Label first{known->unit, first_word(*known, reading, word)};
  const auto factor = label_factor(now, first);
  if (!factor || !std::isfinite(reading.value * *factor)) {
    throw Error(
        "printed no result: the metric '{}' {}, which cannot be converted: its first sample {}. Have it "
        "printed the same way every time",
        known->name, now.describe(), first.describe());
  }
  reading.metric.unit = first.unit;
  reading.value *= *factor;
  reading.resolution *= *factor;
  return reading;
}

std::vector<Reading> SettledUnits::settle(const std::vector<Reading>& readings, LooseWords words) {
  std::vector<Reading> converted;
  converted.reserve(readings.size());
  for (const auto& reading : readings) {
    converted.push_back(convert(reading, words[reading.metric.name]));
  }
  for (const auto& reading : readings) {
    const std::string& name = reading.metric.name;
    if (const Metric* const known = known_as(reading.metric)) {
      const std::string word = first_word(*known, reading, words[name]);
      words_[name] = word;
    } else {
      known_.push_back(reading.metric);
      words_[name] = words[name];
    }
  }
  return converted;
}

std::string SettledUnits::words_text() const {
  std::string text;
  for (const auto& [name, word] : words_) {
    text += name + "\t" + word + "\n";
  }
  return text;
}

}  // namespace bootsift
