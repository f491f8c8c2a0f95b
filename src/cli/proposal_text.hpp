#pragma once

#include "run/check/proposal.hpp"

namespace bootsift {

/// The configs with their command lines, the loader, the files, the boots and the time.
std::string describe_proposal(const Proposal& proposal);

/// Prints the warnings and refusals, and says whether the plan may start.
bool report_findings(const Findings& findings);

}  // namespace bootsift
