#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// What failed, for the top of a report: the run, then configs and benchmarks. A few short lines at most; the
/// warnings give the reasons.
Strings failure_lines(const ReportInput& input);

/// What `--fail-on worse` makes of a report.
struct Gate {
  enum class Result { passed, regression, undecided };
  Result result = Result::passed;
  /// Why it did not pass.
  std::string reason;
};

Gate judge_gate(const ReportInput& input, const Analysis& analysis);

}  // namespace bootsift
