#pragma once

#include "report/readers/collector.hpp"

namespace bootsift {

/// A file, and what it holds.
struct ReadFile {
  ResultFile file;
  ReportInput input;
};

/// One input for each, if they are runs whose configs may only be compared within each, and otherwise one for
/// all. Either way they have one list of metrics.
std::vector<ReportInput> merge_files(std::vector<ReadFile> files);

}  // namespace bootsift
