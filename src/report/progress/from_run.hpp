#pragma once

#include "core/state/state.hpp"
#include "report/analysis/report.hpp"

namespace bootsift {

ReportInput report_input(const State& state);

}  // namespace bootsift
