#pragma once

#include "core/model/plan.hpp"
#include "report/readers/collector.hpp"

namespace bootsift {

/// Names each file that the user has not: after itself, less its extension, or by its path if two would
/// clash.
void name_after_paths(std::vector<ResultFile>& files);

/// The presets through which a program's output is read.
struct OutputPresets {
  std::vector<Benchmark> list;
  /// The user named the one in `list`, so no other format is tried.
  bool is_chosen = false;
};

/// What the files hold: one input, whose first config is the baseline, or one for each file if they are runs
/// for analyse_runs(). Anything wrong is an InputError that names the file.
std::vector<ReportInput> read_result_files(std::vector<ResultFile> files, const OutputPresets& presets);

}  // namespace bootsift
