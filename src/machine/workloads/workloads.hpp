#pragma once

#include <string>

namespace bootsift {

/// Whether bootsift itself is the workload of the embedded preset that has this name.
bool is_built_in(const std::string& name);

/// Runs copies of a built-in workload at once, for about `seconds`, and returns the sum of their rates.
/// Files go in `directory`, and are never visible there.
double run_workload(const std::string& name, double seconds, int copies, const std::string& directory);

}  // namespace bootsift
