#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// What failed, for the top of a report: the run, then configs and benchmarks. A few short lines at most; the
/// warnings give the reasons.
Strings failure_lines(const ReportInput& input);

Gate judge_gate(const ReportInput& input, const Analysis& analysis);

}  // namespace bootsift
