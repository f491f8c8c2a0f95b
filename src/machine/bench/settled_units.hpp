#pragma once

#include "machine/bench/metrics.hpp"

namespace bootsift {

/// Holds each of one benchmark's metrics to the unit and the loose word of its first sample, so that a run
/// never compares numbers across units.
class SettledUnits {
 public:
  /// The run's metrics so far, and an earlier words_text().
  SettledUnits(std::vector<Metric> known, std::string_view words);

  /// One sample's readings, each as its metric's first sample had it. One that cannot be converted is an
  /// Error, and then nothing is settled.
  std::vector<Reading> settle(const std::vector<Reading>& readings, LooseWords words);

  /// A line for each metric: its name, a tab and its loose word, if any.
  [[nodiscard]] std::string words_text() const;

 private:
  [[nodiscard]] Reading convert(Reading reading, const std::string& word) const;
  [[nodiscard]] std::string first_word(const Metric& known, const Reading& reading,
                                       const std::string& word) const;
  [[nodiscard]] const Metric* known_as(const Metric& metric) const;

  std::vector<Metric> known_;
  LooseWords words_;
};

}  // namespace bootsift
