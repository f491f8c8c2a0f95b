#pragma once

#include "machine/kbuild/kernel_source.hpp"

namespace bootsift {

struct InstalledKernel {
  /// Among the kept kernels.
  fs::path directory;
  /// In that directory. `layout` is its seed, or empty if the kernel has no other layouts.
  fs::path image;
  std::string layout;
  bool is_relink = false;
  /// As in event::BuildEnded.
  std::string identity;
  std::string content;
  bool was_kept = false;
  std::optional<Strings> differences;
};

/// Gets a kernel from its source, unless it is kept already. Then installs its modules, runs `post`, makes
/// its initrd and keeps it. A kernel whose layout is spent only gets a new image. Throws a BuildFault if it
/// cannot be made.
InstalledKernel install_kernel(const Machine& machine, const StoredPlan& plan, const BuildOrder& order);

}  // namespace bootsift
