#pragma once

#include "report/readers/collector.hpp"

namespace bootsift {

/// One reader a format. Each returns false if the file is not in its format, and throws an InputError if it
/// is, but is cut off or cannot be understood.
bool read_json_results(const ResultFile& file, Collector& results);
bool read_pts_results(const ResultFile& file, Collector& results);
bool read_unixbench_results(const ResultFile& file, Collector& results);
bool read_time_results(const ResultFile& file, Collector& results);
bool read_csv_results(const ResultFile& file, Collector& results);

}  // namespace bootsift
