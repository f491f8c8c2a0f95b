#include "report/analysis/highlights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/stats/difference.hpp"
#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

struct Highlight {
  ConfigPair pair;
  const Comparison* comparison = nullptr;
};

/// A change from, to or below zero has none.
bool has_ratio(const Comparison& comparison) {
  return comparison.change_percent && comparison.reference.level && comparison.config.level;
}

double size_of_change(const Comparison& comparison) {
  return has_ratio(comparison) ? std::abs(std::log1p(comparison.change_percent.value() / 100)) : HUGE_VAL;
}

std::string change_in_words(const Metric& metric, const Comparison& comparison) {
  if (!has_ratio(comparison)) {
    return fmt::format("is {} rather than {}", trim(value_cell(comparison.config.value) + " " + metric.unit),
                       value_cell(comparison.reference.value));
  }
  const double percent = comparison.change_percent.value();
  constexpr double threefold = 200;
  if (percent >= threefold) {
    const double factor = 1 + percent / 100;
    return is_time(metric) ? fmt::format("takes {:.3g} times as long", factor)
                           : fmt::format("is {:.3g} times as high", factor);
  }
  if (is_time(metric)) {
    return fmt::format("takes {:.1f}% {}", std::abs(percent), percent > 0 ? "longer" : "less time");
  }
  return fmt::format("is {:.1f}% {}", std::abs(percent), percent > 0 ? "higher" : "lower");
}

}  // namespace

Strings highlight_sentences(const Results& results, const Analysis& analysis) {
  constexpr std::size_t most = 3;
  std::vector<Highlight> shown;
  std::vector<Highlight> unproven;
  for (const auto& pair : analysis.pairs) {
    for (const auto& comparison : pair.metrics) {
      if (is_change(comparison.verdict)) {
        shown.push_back({pair.pair, &comparison});
      } else if (comparison.verdict == Verdict::inconclusive && comparison.provisional &&
                 std::abs(comparison.change_percent.value_or(0)) > analysis.design.margin_percent) {
        unproven.push_back({pair.pair, &comparison});
      }
    }
  }
  std::vector<Highlight> largest = shown.empty() ? unproven : shown;
  std::ranges::sort(largest, {}, [&](const Highlight& one) {
    // A suite's own score is what its users look for first.
    const bool is_score = results.metrics[one.comparison->metric].name.starts_with("index-");
    return std::tuple(!is_score, -size_of_change(*one.comparison), one.pair.config, one.comparison->metric);
  });
  Strings sentences;
  std::vector<std::size_t> told;
  for (const auto& [pair, comparison] : largest) {
    if (sentences.size() < most && std::ranges::count(told, comparison->metric) == 0) {
      told.push_back(comparison->metric);
      const std::string sides = analysis.pairs.size() == 1
                                    ? ""
                                    : fmt::format(" under {}{} {}", results.configs[pair.config].name,
                                                  has_ratio(*comparison) ? " than under" : ", against",
                                                  results.configs[pair.reference].name);
      sentences.push_back(fmt::format("{} {}{}{}.", analysis.labels[comparison->metric],
                                      change_in_words(results.metrics[comparison->metric], *comparison),
                                      sides, shown.empty() ? ", which may be chance" : ""));
    }
  }
  return sentences;
}

}  // namespace bootsift
