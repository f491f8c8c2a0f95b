#pragma once

#include "core/stats/comparison.hpp"

namespace bootsift {

/// A change is worded in one way everywhere: as the new value over the old. A percentage would be read as
/// smaller when it is a fall, and a word such as "faster" leaves open whether time or rate is meant.

/// "0.900x", "6.60x", "11.4x".
std::string ratio_text(double ratio);
/// The same, without the "x".
std::string ratio_figure(double ratio);

inline double ratio_from_percent(double percent) { return 1 + percent / 100; }

/// "0.900x the rate", "1.180x the time", or "from 0 to 50000" where there is no ratio.
std::string change_phrase(const Metric& metric, const Comparison& comparison);

/// By config: its name without the words that all have. Names that a plan chose stay whole.
Strings short_names(const Results& results);

/// "pti=on vs pti=off", and then what the two share and others lack: "6.12 vs 6.6, with pti=on".
std::string pair_subject(const Results& results, const Strings& names, ConfigPair pair);

}  // namespace bootsift
