#pragma once

#include "core/model/plan.hpp"

namespace bootsift {

/// The built-ins and presets in the binary, with their default parameters, in name order.
std::vector<Benchmark> all_presets();

/// Whether bootsift itself is the workload.
bool is_built_in(const Benchmark& benchmark);

/// The parameters that have no default and were not given.
Strings unset_params(const Benchmark& benchmark);

}  // namespace bootsift
