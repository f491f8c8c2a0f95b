#pragma once

#include "report/analysis.hpp"

namespace bootsift {

/// The largest changes, a sentence each: those that were shown or, failing any, those that could not be
/// tested.
Strings highlight_sentences(const Results& results, const Analysis& analysis);

}  // namespace bootsift
