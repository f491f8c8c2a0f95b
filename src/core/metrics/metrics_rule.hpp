#pragma once

#include "core/base/pattern.hpp"
#include "core/model/plan.hpp"

namespace bootsift {

/// One match of a metric.
struct Sighting {
  /// With the captured texts as they were printed.
  std::string name;
  /// What the heading of its section captured.
  std::string heading;
  std::string unit;
  /// See Conversion.
  std::string loose_word;
  double value = 0;
  /// What one in its last digit is worth, in `unit`.
  double resolution = 0;
  /// Why it gives no number, worded to follow "the metric 'x' ".
  std::optional<std::string> problem;
};

/// Follows one rule through one stream, a window at a time.
class RuleSearch {
 public:
  explicit RuleSearch(const MetricRule& rule);

  /// The next window will begin with this one's text from `next` on.
  void search(std::string_view window, std::size_t next);

  /// The last match for each name, in the order in which the names first came.
  [[nodiscard]] const std::vector<Sighting>& sightings() const { return sightings_; }

  /// Every match in a whole text, for a log that may hold many executions.
  [[nodiscard]] std::vector<Sighting> every_sighting(std::string_view text) const;

  /// A rule stops taking new names beyond this.
  static constexpr std::size_t most_names = 1000;

 private:
  /// The groups of each section, by where it begins.
  using Headings = std::map<std::size_t, Variables>;

  [[nodiscard]] Headings headings_in(std::string_view window) const;
  [[nodiscard]] std::string name_of(const Match& match, const Variables& heading) const;
  [[nodiscard]] std::string group(const std::string& name, const Match& match,
                                  const Variables& heading) const;
  void read(Sighting& sighting, std::string_view window, const Match& match, const Variables& heading) const;

  const MetricRule& rule_;
  Pattern pattern_;
  int value_group_;
  std::optional<Pattern> section_;
  /// The groups of the section that the next window begins in.
  std::optional<Variables> carried_heading_;
  std::vector<Sighting> sightings_;
};

}  // namespace bootsift
