#pragma once

#include "core/kernel/kconfig_needs.hpp"
#include "run/check/proposal.hpp"

namespace bootsift {

/// Those that the configs name. A kernel that is crossed with flags is there once.
std::vector<BuildSpec> distinct_builds(const RunSpec& spec);

/// With a bisection's steps, if all goes well.
std::size_t expected_builds(const RunSpec& spec);

/// What a build is trimmed to, if it is.
std::optional<InUse> trimming_of(const Proposal& proposal, const BuildSpec& build);

BuildNeeds needs_of(const Proposal& proposal, const BuildSpec& build, const std::optional<InUse>& trimmed_to);

/// Sets the proposal's `build_time`, and suggests `trim` if that would save hours.
void estimate_builds(const Machine& machine, const Plan& plan, Proposal& proposal);

}  // namespace bootsift
