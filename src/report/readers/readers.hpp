#pragma once

#include "core/model/plan.hpp"
#include "report/readers/collector.hpp"

namespace bootsift {

/// One reader a format. Each returns false if the file is not in its format, and throws an InputError if it
/// is, but is cut off or cannot be understood.
bool read_json_results(const ResultFile& file, Collector& results);
bool read_pts_results(const ResultFile& file, Collector& results);
bool read_unixbench_results(const ResultFile& file, Collector& results);
bool read_time_results(const ResultFile& file, Collector& results);
bool read_csv_results(const ResultFile& file, Collector& results);
bool read_perf_stat_results(const ResultFile& file, Collector& results);
bool read_hyperfine_text(const ResultFile& file, Collector& results);
bool read_hyperfine_csv(const ResultFile& file, Collector& results);
bool read_google_benchmark_csv(const ResultFile& file, Collector& results);

/// A program's output, by the one of these presets that finds its metrics there. Every match is a run.
bool read_preset_results(const ResultFile& file, const std::vector<Benchmark>& presets, Collector& results);

}  // namespace bootsift
