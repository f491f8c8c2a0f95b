#pragma once

#include "machine/loaders/grub/grub_setup.hpp"

namespace bootsift {

/// Finds whatever would keep a trial from being chosen, or the boot after it from going ahead by itself.
void inspect_grub(const Machine& machine, const fs::path& directory, const GrubSetup& setup,
                  Findings& findings);

/// What GRUB's own checker says against a file. Nothing if it is sound, or if there is no checker.
std::optional<std::string> grub_syntax_error(const fs::path& file);

}  // namespace bootsift
