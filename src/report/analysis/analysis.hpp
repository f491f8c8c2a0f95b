#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "core/stats/comparison.hpp"
#include "report/analysis/fleet.hpp"
#include "report/analysis/mitigation_costs.hpp"
#include "report/analysis/moved_counters.hpp"
#include "report/analysis/new_alarms.hpp"
#include "report/analysis/report.hpp"

namespace bootsift {

/// What every format says. Its text is raw: each format escapes it in its own way.
struct Analysis {
  Design design;
  /// Pairs on one kernel come first, as they show what a flag costs.
  std::vector<PairComparison> pairs;
  /// How many of them, from the first, a run boots for: each config against the baseline, and against the
  /// first of its kernel. The rest make up what it takes to compare like with like.
  std::size_t planned_pairs = 0;
  /// Indexes into `pairs`: those that are like with like, which is all that the page and the text show.
  std::vector<std::size_t> shown;
  /// A few lines, the largest change first, or one that says why there is none.
  Answer answer;
  /// What failed. It stands with the answer.
  Strings failures;
  std::vector<NewAlarm> alarms;
  std::vector<MovedCounter> counters;
  std::vector<MitigationRanking> mitigations;
  Strings warnings;
  /// What the verdicts allow for, beyond the noise that was measured. A sentence or two each.
  Strings allowances;
  /// By metric: "redis", or "redis.get" if the benchmark's name alone does not say which metric is meant.
  Strings labels;
  /// By config, as short_names().
  Strings names;
  /// Only for several runs, as analyse_runs() gives them.
  std::optional<Fleet> fleet;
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
