#pragma once

#include "machine/loaders/grub/grub_menu.hpp"
#include "machine/loaders/grub/grub_text.hpp"
#include "machine/loaders/loader.hpp"

namespace bootsift {

/// The machine's own GRUB set-up, as read from its files.
struct GrubSetup {
  GrubMenu menu;
  /// Those of this installation: not another system's, which os-prober lists under like paths.
  std::vector<MenuEntry> entries;
  /// Nothing if no entry shows how to reach /boot.
  std::optional<GrubStyle> style;
  bool uses_bls = false;
  /// After a boot that did not finish, Ubuntu's `recordfail` can make the menu wait for a key.
  bool waits_after_failure = false;
};

/// The directory that holds the grub.cfg with this installation's menu, as the machine names it.
std::optional<fs::path> find_grub_directory(const Machine& machine);

GrubSetup read_grub_setup(const Machine& machine, const fs::path& directory);

/// Whether the menu goes on by itself.
bool has_timeout(const GrubMenu& menu);

}  // namespace bootsift
