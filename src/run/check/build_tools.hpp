#pragma once

#include "run/check/proposal.hpp"

namespace bootsift {

/// Looks for the programs that the built-in build will run on this machine.
void inspect_build_tools(const Plan& plan, Proposal& proposal);

}  // namespace bootsift
