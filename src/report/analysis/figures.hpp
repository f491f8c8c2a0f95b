#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// Wording that the text, Markdown and HTML reports share. None of it is escaped.

/// For four significant digits, or all the whole ones.
int decimals_for(double value);
/// With that many, or "-".
std::string value_cell(std::optional<double> value);
std::string change_cell(const Comparison& comparison);
std::string interval_cell(const Comparison& comparison);
/// A judged metric that only one of the two configs has.
bool is_one_sided(const Results& results, const Comparison& comparison);
/// From another tool's file, with too few runs for a test.
bool is_one_run_a_side(const Comparison& comparison);
/// With "*" if it is provisional.
std::string verdict_cell(const Results& results, const Comparison& comparison);
std::string pti_cell(std::optional<bool> pti);
/// The label with its unit.
std::string metric_cell(const Results& results, const Analysis& analysis, std::size_t metric);
/// The first `most`, and then "and 4 more" for any others.
Strings first_few(Strings items, std::size_t most);

std::string run_line(const ReportInput& input);
/// Nothing for a run that came to its planned end.
std::optional<std::string> state_sentence(const ReportInput& input);
/// Worded to follow a colon. Nothing if every verdict is firm.
std::optional<std::string> why_provisional(const Analysis& analysis);
/// What the verdicts mean.
std::string verdict_key(const Analysis& analysis);

}  // namespace bootsift
