#pragma once

#include "machine/kbuild/build_shell.hpp"

namespace bootsift {

/// The built-in kernel build: out of tree, in BOOTSIFT_OBJECTS, with BOOTSIFT_JOBS and BOOTSIFT_LOCALVERSION.

/// Rewrites the file as olddefconfig completes it, without the certificates that only a distribution has.
void make_configure(BuildShell& shell, const fs::path& kconfig);

/// Leaves `vmlinuz`, `release` and perhaps stripped `modules` in `output`.
void make_kernel(BuildShell& shell, const fs::path& kconfig, const fs::path& output);

/// The script that makes "$BOOTSIFT_OUT/initrd" with the distribution's own tool, if there is one.
std::optional<std::string> initrd_script();

}  // namespace bootsift
