#pragma once

#include "machine/kbuild/kernel_source.hpp"

namespace bootsift {

struct InstalledKernel {
  /// Among the kept kernels.
  fs::path directory;
  /// As in event::BuildEnded.
  std::string identity;
  std::string content;
  bool was_kept = false;
  std::optional<Strings> differences;
};

/// Gets a kernel from its source, unless it is kept already. Then installs its modules, runs `post`, makes
/// its initrd and keeps it. Throws a BuildFault if it cannot be made.
InstalledKernel install_kernel(const Machine& machine, const StoredPlan& plan, const BuildOrder& order);

}  // namespace bootsift
