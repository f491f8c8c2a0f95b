#pragma once

#include "core/model/findings.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Finds disks that ask for a passphrase, and those that a TPM unlocks.
void inspect_encryption(const Machine& machine, Findings& findings);

}  // namespace bootsift
