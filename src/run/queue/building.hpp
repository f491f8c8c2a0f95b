#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/state.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Builds or unpacks the kernel of the open build. Nothing if it was given up for the deadline.
std::optional<event::BuildEnded> run_open_build(const Machine& machine, const StoredPlan& plan,
                                                const State& state);

/// Layouts share a release, and so may builds. Those of the built-in build tell theirs in `uname -v`.
std::optional<std::string> build_mismatch(const Machine& machine, const StoredPlan& plan,
                                          const Config& booted);

/// Makes sure that a kept kernel will find its own modules when it boots, or says why it would not.
std::optional<event::Withdrawn> bring_own_modules(const Machine& machine, const State& state,
                                                  ConfigId config);

}  // namespace bootsift
