#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// The largest changes, a sentence each: those that were shown or, failing any, those that have too few
/// boots.
Strings highlight_sentences(const Results& results, const Analysis& analysis);

}  // namespace bootsift
