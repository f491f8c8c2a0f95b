#pragma once

#include "core/model/plan.hpp"

namespace bootsift {

/// The built-ins and presets in the binary, with their default parameters, in name order.
std::vector<Benchmark> all_presets();

/// One of those by its name, or a preset file by its path. Anything else is an InputError.
Benchmark named_preset(const std::string& name);

/// The parameters that have no default and were not given.
Strings unset_params(const Benchmark& benchmark);

}  // namespace bootsift
