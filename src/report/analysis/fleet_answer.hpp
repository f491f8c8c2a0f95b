#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// As answer_lines(), for several runs: a line for each combined change and for each pair that is in none,
/// the largest first, and then one for each machine that disagrees with those like it.
Answer fleet_answer(const Results& results, const Analysis& analysis);

/// "pti=on vs pti=off, on 20 machines", and their hardware if the report has others too.
std::string combined_subject(const Fleet& fleet, const CombinedChange& combined);

}  // namespace bootsift
