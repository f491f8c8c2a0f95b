#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

/// Where an environment block of GRUB's is kept: in a file, or in a raw sector of a partition.
struct GrubEnvPlace {
  /// As the machine names it.
  fs::path file;
  /// Set if `file` is a partition.
  std::optional<std::uint64_t> offset;

  /// None if the block is missing or damaged.
  [[nodiscard]] Variables variables(const Machine& machine) const;
  /// Sets or removes one variable in place, as GRUB itself does. A renamed copy could sit unseen in the
  /// journal after a power cut, and needs space that a full disk does not have.
  void change(const Machine& machine, const std::string& name, const std::optional<std::string>& value) const;
};

/// The sector that SUSE's grub-editenv, and that of GRUB 2.14, sets aside on btrfs and names `env_block` in
/// grubenv. Nothing unless it is on a plain partition and holds an environment block already.
std::optional<GrubEnvPlace> find_env_block(const Machine& machine, const fs::path& grubenv);

}  // namespace bootsift
