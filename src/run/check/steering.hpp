#pragma once

#include "core/model/stored_plan.hpp"
#include "core/search/bisect_spec.hpp"

namespace bootsift {

/// The candidates that a person means: a revision, a range A..B, a release, or a patch's number. An unknown
/// name is an InputError. A commit that is no candidate gives none. `repo` is that of the plan.
std::vector<std::uint32_t> candidates_named(const BisectSpec& spec, const std::string& repo,
                                            const std::string& name);

/// Turns the plan's further revisions, `skip`, `suspects` and `log` into the spec's marks and favourites.
void apply_steering(const Plan& plan, const std::string& good_commit, BisectSpec& spec);

}  // namespace bootsift
