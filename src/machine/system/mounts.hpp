#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

struct Mount {
  std::string device;
  fs::path directory;
  std::string type;
  Strings options;
};

/// The mount that holds a file, which is named as Machine::path() gives it.
std::optional<Mount> mount_of(const Machine& machine, const fs::path& file);

/// Whether something is mounted below a directory, as this process sees it.
bool holds_mount(const fs::path& directory);

/// Whether fstab lists a directory, as the machine names it, that is not mounted now.
bool is_left_unmounted(const Machine& machine, const fs::path& directory);

/// True where that cannot be told.
bool on_same_mount(const Machine& machine, const fs::path& a, const fs::path& b);

/// The kernel's names for a block device and for all that it is built on, top first: {"dm-0", "sda2"}.
Strings device_stack(const Machine& machine, const std::string& device);

/// Bytes that can still be written where `file` is or would be.
std::uint64_t free_space(const fs::path& file);

/// Moves what was written out of the journal of the file system that holds `directory`, since boot loaders
/// do not replay journals. Does nothing under `--root`.
void flush_journal(const Machine& machine, const fs::path& directory);

}  // namespace bootsift
