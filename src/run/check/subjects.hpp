#pragma once

#include "run/check/proposal.hpp"

namespace bootsift {

/// Fills in what a run is to boot: a matrix's configs, or a bisection's ends and candidates. Revisions become
/// commit ids, and patches and kconfigs are read, so that nothing can move under the run.
void resolve_subjects(const Machine& machine, const Plan& plan, Proposal& proposal);

}  // namespace bootsift
