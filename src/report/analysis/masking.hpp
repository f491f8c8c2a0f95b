#pragma once

#include "report/analysis/report.hpp"

namespace bootsift {

/// Reports get mailed, so every text that can come from a command line or from a program's output is masked.
ReportInput without_secrets(ReportInput input);

}  // namespace bootsift
