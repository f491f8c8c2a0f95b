#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "core/stats/comparison.hpp"
#include "report/analysis/report.hpp"

namespace bootsift {

/// What every format says. Its text is raw: each format escapes it in its own way.
struct Analysis {
  Design design;
  /// Pairs on one kernel come first, as they show what a flag costs.
  std::vector<PairComparison> pairs;
  /// One line for each pair, or one that says why there is none.
  Answer answer;
  /// What failed. It stands with the answer.
  Strings failures;
  /// The largest changes, in plain sentences.
  Strings highlights;
  Strings warnings;
  /// What the verdicts allow for, beyond the noise that was measured. A sentence or two each.
  Strings allowances;
  /// By metric: "redis", or "redis.get" if the benchmark's name alone does not say which metric is meant.
  Strings labels;
};

Analysis analyse(const ReportInput& input);

constexpr int json_report_format = 1;

/// The formats, each from the input and its analysis.
std::string text_report(const ReportInput& input, const Analysis& analysis);
std::string json_report(const ReportInput& input, const Analysis& analysis);
std::string html_report(const ReportInput& input, const Analysis& analysis);
std::string markdown_report(const ReportInput& input, const Analysis& analysis);
std::string csv_report(const ReportInput& input, const Analysis& analysis);
/// An Error if nothing was measured.
std::string pts_report(const ReportInput& input, const Analysis& analysis);

}  // namespace bootsift
