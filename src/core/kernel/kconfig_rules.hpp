#pragma once

#include "core/kernel/kconfig_expression.hpp"

namespace bootsift {

/// One `config` entry. Most options have one.
struct OptionEntry {
  /// Expressions that must all hold, with those of the menus, choices and ifs around it.
  std::vector<Strings> dependencies;
  bool has_prompt = false;
  /// Unless these hold too, a .config has no say.
  std::vector<Strings> prompt_conditions;
};

struct Selection {
  std::string by;
  Strings condition;
};

/// What the Kconfig files say of one option.
struct OptionRules {
  /// bool, tristate, string, int or hex.
  std::string type;
  std::vector<OptionEntry> entries;
  std::vector<Selection> selections;
  /// All the options of the choice that it is in, if any.
  Strings choice;
  /// Whether it can come on unasked, through `default` or `imply`.
  bool has_default = false;
  /// "1 to 64", for each `range`.
  Strings ranges;

  [[nodiscard]] bool has_prompt() const { return std::ranges::any_of(entries, &OptionEntry::has_prompt); }
};

/// By name, with "CONFIG_". Empty for a source that has no Kconfig files.
using KconfigRules = std::map<std::string, OptionRules>;

/// Follows `source` from the top Kconfig, for the architecture that `kconfig` is for. `files` holds each
/// one's text by its path. These rules explain what Kconfig did, and never stand in for running it.
KconfigRules read_kconfig_rules(const std::map<std::string, std::string>& files, const Kconfig& kconfig);

}  // namespace bootsift
