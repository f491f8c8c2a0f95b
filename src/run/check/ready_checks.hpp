#pragma once

#include "run/check/ready_kernels.hpp"

namespace bootsift {

/// Finds whether each kernel that the proposal may boot from a file would have its own modules, and room.
void inspect_ready_kernels(const Machine& machine, const Plan& plan, ReadyKernels& ready, Proposal& proposal);

}  // namespace bootsift
