#pragma once

#include "core/kernel/words.hpp"
#include "core/model/findings.hpp"

namespace bootsift {

/// An entry in the boot menu that boots Linux. Its paths are ones that this process can open.
struct MenuEntry {
  /// What makes it the default: for GRUB, with its submenus in front.
  std::string id;
  std::string title;
  /// The file that is this entry and no more, if there is one.
  std::string file;
  /// The release that the entry states, if it does.
  std::string version;
  std::string image;
  Strings initrds;
  Words options;
  /// As the loader names it.
  std::string devicetree;
  bool is_default = false;
};

/// Null if the default is none of these.
const MenuEntry* default_of(const std::vector<MenuEntry>& entries);

/// How far two command lines name the same root file system, in the same words. Later is more alike.
enum class RootLikeness { none, only_flags, only_device, same };
RootLikeness root_likeness(const Words& one, const Words& other);

/// Whether it names the root file system of this command line, in the same words.
bool boots_same_root(const MenuEntry& entry, const Words& line);

/// Without those that are plainly another system's, and with the ones most like an ordinary boot of this
/// system first: snapshots, rescue entries and fallback initrds come last.
std::vector<MenuEntry> likeliest_first(std::vector<MenuEntry> entries, const Words& line);

/// Finds a default entry that would not bring back the system that is running under `line`.
void inspect_default_entry(const std::vector<MenuEntry>& entries, const Words& line, Findings& findings);

}  // namespace bootsift
