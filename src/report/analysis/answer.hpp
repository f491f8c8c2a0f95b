#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// A line for each of the pairs that changed most, such as "pti=on vs pti=off: syscall is worse, at 0.150x
/// the rate", and one that counts the rest. With no pair, one line that says why.
Answer answer_lines(const ReportInput& input, const Analysis& analysis);

/// What such a line says of one pair, after its subject.
std::string pair_finding(const Results& results, const Analysis& analysis, const PairComparison& pair);

/// The largest of its changes that has a verdict, as size_of_change(). 0 if none has.
double largest_change(const PairComparison& pair);

/// Among the pairs that are shown: the largest change that is worse, with its metric.
std::optional<std::pair<ConfigPair, std::size_t>> largest_regression(const Analysis& analysis);

/// Those of Analysis::shown, by how much they changed: first the pairs with a verdict of better or worse.
std::vector<std::size_t> ranked_pairs(const Analysis& analysis);

}  // namespace bootsift
