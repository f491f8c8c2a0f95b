#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/state.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// Runs one of the plan's hooks, if it has it, and returns what went wrong. A hook never stops a run.
std::optional<std::string> run_hook(const StoredPlan& plan, const State& state, const fs::path& run_directory,
                                    const std::string& name, Variables variables = {});

}  // namespace bootsift
