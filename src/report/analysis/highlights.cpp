#include "report/analysis/highlights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/units.hpp"

namespace bootsift {
namespace {

struct Highlight {
  ConfigPair pair;
  const Comparison* comparison = nullptr;
};

std::string change_in_words(const Metric& metric, double percent) {
  const bool is_time =
      standard_unit(metric.unit).value_or("").starts_with("s") && metric.better == Better::lower;
  constexpr double threefold = 200;
  if (percent >= threefold) {
    const double factor = 1 + percent / 100;
    return is_time ? fmt::format("takes {:.3g} times as long", factor)
                   : fmt::format("is {:.3g} times as high", factor);
  }
  if (is_time) {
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
      if (comparison.change_percent && is_change(comparison.verdict)) {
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
    return std::tuple(!is_score, -std::abs(std::log1p(*one.comparison->change_percent / 100)),
                      one.pair.config, one.comparison->metric);
  });
  Strings sentences;
  std::vector<std::size_t> told;
  for (const auto& [pair, comparison] : largest) {
    if (sentences.size() < most && std::ranges::count(told, comparison->metric) == 0) {
      told.push_back(comparison->metric);
      const std::string sides =
          analysis.pairs.size() == 1
              ? ""
              : fmt::format(" under {} than under {}", results.configs[pair.config].name,
                            results.configs[pair.reference].name);
      sentences.push_back(
          fmt::format("{} {}{}{}.", analysis.labels[comparison->metric],
                      change_in_words(results.metrics[comparison->metric], *comparison->change_percent),
                      sides, shown.empty() ? ", which may be chance" : ""));
    }
  }
  return sentences;
}

}  // namespace bootsift
