#include "run/check/ready_kernels.hpp"

namespace bootsift {

KernelFinder with_ready_made(KernelFinder installed, const Machine& /*machine*/, const Plan& /*plan*/,
                             Proposal& /*proposal*/) {
  return installed;
}

}  // namespace bootsift
