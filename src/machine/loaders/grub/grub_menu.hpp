#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// A menu entry or a submenu.
struct GrubItem {
  std::string title;
  std::string id;
  /// Index of the submenu that holds it.
  std::optional<std::size_t> parent;
  bool is_submenu = false;
  /// Boots without a password even where there are superusers.
  bool is_unrestricted = false;
  /// What choosing it would run, expanded.
  std::vector<Strings> commands;
};

/// What a grub.cfg comes to on an ordinary boot.
struct GrubMenu {
  std::vector<GrubItem> items;
  /// The commands outside any entry.
  std::vector<Strings> commands;
  /// As they stand at the end: `default`, `timeout` and the rest.
  Variables variables;
};

/// Scripts that grub.cfg may run: by the name of a file that it sources, or under `blscfg`.
using GrubIncludes = std::map<std::string, Strings>;

/// Follows assignments and `if` tests from the variables of grubenv. Tests of files, and commands used as
/// tests, count as true; functions are not entered. A `source` is listed after the commands that it ran.
GrubMenu evaluate_grub_menu(std::string_view script, const Variables& environment,
                            GrubIncludes includes = {});

/// The index of the entry that `default` selects, by number, id or title, through submenus with `>`.
std::optional<std::size_t> default_grub_item(const GrubMenu& menu);

/// The value of `default` that selects an item.
std::string grub_item_path(const GrubMenu& menu, std::size_t index);

}  // namespace bootsift
