#pragma once

#include "report/report.hpp"
#include "run/state.hpp"

namespace bootsift {

ReportInput report_input(const State& state);

}  // namespace bootsift
