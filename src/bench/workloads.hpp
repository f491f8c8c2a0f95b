#pragma once

#include <string>

namespace bootsift {

/// Runs a built-in workload for about `seconds`, and returns its operations a second.
double run_workload(const std::string& name, double seconds);

}  // namespace bootsift
