#pragma once

#include "core/base/text.hpp"

namespace bootsift {

// Works out the menu that GRUB would show, by running grub.cfg as GRUB would on an ordinary boot.
//
// Why it evaluates. bootsift must know which entry is the default, whether the menu waits for a key, and
// whether custom.cfg is read. A search of the text cannot tell, because grub.cfg is a program: it sets
// `default` and `timeout` in several branches that grubenv decides between, and an entry's command line may
// be no more than `$kernelopts`.
//
// The model. grub_script.hpp splits the text into statements and expands their words. The evaluator takes
// each statement once, in order. It does no I/O, and records commands without carrying them out.
//
//   statement  one command as written, with its quotes and variables
//   command    the words that a statement expands to
//   item       a `menuentry` or a `submenu`
//   scope      the top level or one `{ }` block, with its variables and its open `if`s. An item's scope
//   starts
//              with a copy of the variables around it, so what it sets does not leak out
//   include    a script that the caller supplies, for a file that is sourced or for `blscfg`
//
// It follows:
//   - `set a=b` and `a=b`, starting from the variables of grubenv, less a pending `next_entry`;
//   - `if`, `elif` and `else`, on `[ ]` with `=`, `!=`, `-n`, `-z`, `!`, `-a` and `-o`;
//   - entries and submenus. A body is expanded where it stands, though GRUB does that when it is chosen;
//   - includes, at the top level and each at most once.
//
// It does not follow:
//   - functions, whose bodies are skipped, or loops, whose bodies are taken once;
//   - tests of files, and commands used as tests. They count as true, as they are on a sound machine, but for
//     `keystatus`: nobody is there to hold a key;
//   - comparisons of order, such as `-lt`, which are taken for `!=`;
//   - `search`, whose variable becomes empty, so that `($root)/boot` comes out as `()/boot`.
//
// No script is an error, and every one ends: nothing is repeated, and nesting and expansion have limits.
// Whether the syntax is sound is for grub-script-check to say.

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

/// `environment` holds the variables of grubenv. A `source` is listed after the commands that it ran.
GrubMenu evaluate_grub_menu(std::string_view script, const Variables& environment,
                            GrubIncludes includes = {});

/// The index of the entry that `default` selects, by number, id or title, through submenus with `>`.
std::optional<std::size_t> default_grub_item(const GrubMenu& menu);

/// The value of `default` that selects an item.
std::string grub_item_path(const GrubMenu& menu, std::size_t index);

}  // namespace bootsift
