#pragma once

#include "report/analysis.hpp"
#include "stats/pairs.hpp"
#include "system/text.hpp"

namespace bootsift {

/// The run's own warnings, then all that the results show to weaken the answer. None is repeated.
Strings collect_warnings(const ReportInput& input, const Pairing& pairing, const Analysis& analysis);

}  // namespace bootsift
