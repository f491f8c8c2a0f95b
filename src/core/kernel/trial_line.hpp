#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// `bootsift.trial=ID` tells a trial from every other boot. The kernel ignores unknown names with a dot.
constexpr std::string_view marker_name = "bootsift.trial";
/// Typed at the boot loader's prompt, this stops the run.
constexpr std::string_view off_switch = "bootsift.off";

/// The boot that `start` ran under.
struct Home {
  std::string release;
  Words line;
  bool uses_modules = false;
};

/// What the command lines of one run's trials have in common.
struct LineRecipe {
  /// The home line, less what the plan removes and what fights a varied word.
  Words inherited;
  Words safety;
  /// Every word that some config sets.
  Words varied;
};

/// The off switch is typed at the end of the line, which may be after a `--`.
bool is_switched_off(const Words& booted);

/// A booted line without the words that the loader or bootsift put there.
Words owners_words(const Words& booted);

/// Whether `remove` names the word: exactly, or by its bare name.
bool is_removed(const std::string& word, const Words& remove);

LineRecipe make_recipe(const Words& home, const Words& remove, Words varied, Words safety);
Words trial_line(const LineRecipe& recipe, const Words& flags, const std::string& marker);

/// How a booted line departs from the armed one, if it does in a way that would mislabel its numbers.
std::optional<std::string> line_difference(const Words& armed, const Words& booted, const Words& varied);

}  // namespace bootsift
