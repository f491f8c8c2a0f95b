#pragma once

#include "core/model/findings.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Finds disks that ask for a passphrase, and those that a TPM unlocks.
void inspect_encryption(const Machine& machine, Findings& findings);

/// Warns of loaded out-of-tree modules that a kernel does not have.
void inspect_modules(const Machine& machine, const std::string& release, Findings& findings);

}  // namespace bootsift
