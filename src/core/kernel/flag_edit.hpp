#pragma once

#include "core/kernel/trial_line.hpp"

namespace bootsift {

/// What turns a home line into the line of one config.
struct FlagEdit {
  /// These go, and so does every word that fights one of `varied`.
  Words dropped;
  Words varied;
  Words added;
  /// What was measured and the default entry has now, and so must still have.
  Words kept;

  [[nodiscard]] bool drops(const std::string& word) const;
  /// How a line still differs from what the edit should have made of it, if it does.
  [[nodiscard]] std::optional<std::string> shortfall(const Words& line) const;
};

FlagEdit edit_for(const Words& home, const LineRecipe& recipe, const Words& flags, const Words& default_line);

/// Edits flags as some file spells them, and keeps the spelling of those that stay. `spelt` is `edit.added`
/// in that file's own quoting, and goes before any `--`.
std::string edit_flags(std::string_view text, const FlagEdit& edit, const std::string& spelt);

}  // namespace bootsift
