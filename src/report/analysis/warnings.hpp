#pragma once

#include "core/base/text.hpp"
#include "core/stats/pairs.hpp"
#include "report/analysis/analysis.hpp"

namespace bootsift {

/// The run's own warnings, then all that the results show to weaken the answer. None is repeated.
Strings collect_warnings(const ReportInput& input, const Pairing& pairing, const Analysis& analysis);

}  // namespace bootsift
