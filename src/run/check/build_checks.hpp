#pragma once

#include "run/check/proposal.hpp"

namespace bootsift {

/// Finds what would make the builds fail, or their kernels unbootable, before the first is begun.
void inspect_builds(const Machine& machine, const Plan& plan, Proposal& proposal);

}  // namespace bootsift
