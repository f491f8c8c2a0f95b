#pragma once

#include "core/model/findings.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Finds disks that ask for a passphrase, and those that a TPM unlocks.
void inspect_encryption(const Machine& machine, Findings& findings);

/// Warns of loaded out-of-tree modules that a kernel does not have.
void inspect_modules(const Machine& machine, const std::string& release, Findings& findings);

/// The same for a kernel that is not installed. `paths` is any text with the paths of its modules.
void inspect_modules_among(const Machine& machine, const std::string& release, const std::string& paths,
                           Findings& findings);

}  // namespace bootsift
