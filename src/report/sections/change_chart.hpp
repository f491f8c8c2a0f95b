#pragma once

#include "report/analysis/analysis.hpp"
#include "report/sections/document.hpp"

namespace bootsift {

/// One scale for every pair.
doc::GainScale gain_scale(const Results& results, const Analysis& analysis);

/// A change with no ratio lies at the very end.
std::optional<doc::Mark> mark_of(const Results& results, const Analysis& analysis,
                                 const Comparison& comparison);
doc::Mark overall_mark(double ratio);

/// The worst first, and last what has no mark.
std::vector<std::pair<const Comparison*, std::optional<doc::Mark>>> by_gain(const Results& results,
                                                                            const Analysis& analysis,
                                                                            const PairComparison& pair);

/// A chart of changes with no rows yet, and no scale.
doc::ChangeChart blank_chart(const std::string& caption, const std::string& first_column);
void add_change_row(doc::ChangeChart& chart, const std::string& label, const Results& results,
                    const Comparison& comparison, const std::optional<doc::Mark>& mark);
/// Only if there are several metrics to sum up.
void add_overall_row(doc::ChangeChart& chart, const std::string& label, const PairComparison& pair);

/// With a row for each metric.
doc::ChangeChart pair_chart(const std::string& caption, const Results& results, const Analysis& analysis,
                            const PairComparison& pair);

}  // namespace bootsift
