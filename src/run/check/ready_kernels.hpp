#pragma once

#include "run/check/proposal.hpp"

namespace bootsift {

/// Widens a finder of installed kernels and images to packages, tarballs, build trees and images with their
/// modules. What is wrong with one goes among the proposal's refusals.
KernelFinder with_ready_made(KernelFinder installed, const Machine& machine, const Plan& plan,
                             Proposal& proposal);

}  // namespace bootsift
