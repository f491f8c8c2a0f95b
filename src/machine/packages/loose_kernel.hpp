#pragma once

#include "machine/system/files.hpp"

namespace bootsift {

/// A kernel that lies in files of its own, and in no archive. Finding one only reads; faults are InputErrors.
struct LooseKernel {
  std::string release;
  fs::path image;
  /// Empty if there is none.
  fs::path kconfig;
  /// Each file that goes into /lib/modules/RELEASE, by its path there.
  std::map<std::string, fs::path> modules;
  /// A build tree's modules.order, as `make modules_install` would write it.
  std::string module_order;
};

/// Whether Kbuild has at least been configured there.
bool is_build_tree(const fs::path& directory);

LooseKernel kernel_in_build_tree(const fs::path& tree);

/// The RELEASE directory of an image's modules. `named` is that itself, or an INSTALL_MOD_PATH.
fs::path modules_directory_for(const fs::path& image, const fs::path& named);

/// `modules` is the RELEASE directory.
LooseKernel kernel_with_modules(const fs::path& image, const fs::path& modules);

}  // namespace bootsift
