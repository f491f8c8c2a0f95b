#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

struct JudgedReport {
  ReportInput input;
  Analysis analysis;
};

/// One report of runs whose configs are compared only within each, and then combined over machines that are
/// alike. The runs have one list of metrics, and each has as its `name` what to call it if it names no host.
JudgedReport analyse_runs(std::vector<ReportInput> runs);

}  // namespace bootsift
