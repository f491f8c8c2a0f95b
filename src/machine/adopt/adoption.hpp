#pragma once

#include "core/kernel/flag_edit.hpp"
#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Nothing stands for a file that does not exist.
struct FileChange {
  /// As the machine names it.
  fs::path file;
  std::optional<std::string> before;
  std::optional<std::string> after;
};

/// The changes that make a kernel and its flags the machine's default, in the distribution's own way.
struct Adoption {
  std::vector<FileChange> changes;
  /// The grub.cfg that must then be made anew. Empty if there is none.
  fs::path generated;
  /// The flags that the default did not have before.
  Words new_flags;
};

/// Changes nothing. Throws an Error if the kernel cannot be made the default.
Adoption plan_adoption(const Machine& machine, Method method, const Kernel& kernel, const FlagEdit& edit);

/// Blank if the default is not Linux.
MenuEntry default_entry(const Machine& machine, Method method = Method::automatic);

/// The distribution's command that makes this grub.cfg.
Strings grub_generator(const Machine& machine, const fs::path& config);

}  // namespace bootsift
