#pragma once

#include "core/model/plan.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

struct Detection {
  /// grub, bls, systemd-boot, efi or tryboot.
  Method method = Method::grub;
  /// The evidence, worded to follow "since".
  std::string reason;
};

/// The loader that booted this machine. What the boot left behind counts before any file, since a loader
/// that was replaced often leaves its files. Throws an Error if it is none that bootsift knows.
Detection detect_loader(const Machine& machine);
/// For a caller that has the result of find_grub_directory() already.
Detection detect_loader(const Machine& machine, const std::optional<fs::path>& grub);

}  // namespace bootsift
