#pragma once

#include "report/readers/collector.hpp"

namespace bootsift {

/// Names each file that the user has not: after itself, less its extension, or by its path if two would
/// clash.
void name_after_paths(std::vector<ResultFile>& files);

/// What the files hold, as one report whose first config is the baseline. Anything wrong is an InputError
/// that names the file.
ReportInput read_result_files(std::vector<ResultFile> files);

}  // namespace bootsift
