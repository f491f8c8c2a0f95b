#pragma once

#include "report/analysis/analysis.hpp"
#include "report/sections/document.hpp"

namespace bootsift {

/// The answer, what weakens it, one chart, why, and then the detail. No number stands twice above the detail.
doc::Document compose(const ReportInput& input, const Analysis& analysis);

}  // namespace bootsift
