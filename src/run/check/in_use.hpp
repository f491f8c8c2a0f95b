#pragma once

#include "core/kernel/kconfig_trim.hpp"
#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

Strings loaded_modules(const Machine& machine);

/// Those of them that were built apart from the kernel.
Strings out_of_tree_modules(const Machine& machine);

/// What `trim` must keep, for the machine to boot and come home and for the plan's benchmarks to run.
InUse find_in_use(const Machine& machine, const Plan& plan);

}  // namespace bootsift
