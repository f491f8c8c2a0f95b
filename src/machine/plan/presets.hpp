#pragma once

#include "core/model/plan.hpp"

namespace bootsift {

/// The built-ins and presets in the binary, with their default parameters, in name order.
std::vector<Benchmark> all_presets();

/// The parameters that have no default and were not given.
Strings unset_params(const Benchmark& benchmark);

}  // namespace bootsift
