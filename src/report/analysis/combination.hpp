#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// The 5% chance of any false alarm in a report of several machines is shared among its three kinds of claim.
constexpr double alpha_for_combined = 0.025;
constexpr double alpha_for_each_machine = 0.015;
constexpr double alpha_for_dissent = 0.01;

/// Combines each shown pair over the machines that are alike. `analysis` has its fleet, but for these.
std::vector<CombinedChange> combine_machines(const Results& results, const Analysis& analysis);

}  // namespace bootsift
