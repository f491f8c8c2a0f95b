#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// With no sort-key and this name, an entry sorts after all others, and so is never the default by its place.
constexpr const char* trial_entry_id = "-bootsift.conf";

struct SystemdBootMenu {
  /// Those that boot Linux, in the menu's order and without bootsift's own.
  std::vector<MenuEntry> entries;
  /// Where entries are, as the machine names it: the partition of the default entry, or else the ESP.
  fs::path partition;
  fs::path loader_conf;
  /// The pattern that chooses the default. Empty if none is set.
  std::string default_pattern;
  /// The id of the entry that it chooses, be that bootsift's or another system's.
  std::string default_id;
  bool waits_for_key = false;
};

/// A file or directory that only systemd-boot's installation makes, as the machine names it.
std::optional<fs::path> find_systemd_boot(const Machine& machine);

/// Entry files and unified kernel images, on the ESP and the extended boot partition.
SystemdBootMenu read_systemd_boot_menu(const Machine& machine);

}  // namespace bootsift
