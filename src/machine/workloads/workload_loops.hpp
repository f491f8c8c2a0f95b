#pragma once

#include <sys/types.h>

#include <map>
#include <string>

namespace bootsift {

struct WorkloadCopy {
  double seconds = 1;
  /// From 0.
  int number = 0;
  std::string directory;
};

/// Each runs one copy of a workload in this process, and returns its rate.
const std::map<std::string, double (*)(const WorkloadCopy&)>& workload_loops();

pid_t fork_or_throw();

}  // namespace bootsift
