#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// A kernel command line as the kernel splits it: in order, and without the quotes that protect spaces.
using Words = Strings;

Words parse_words(std::string_view line);

/// A line that parse_words() reads back as the same words.
std::string format_words(const Words& words);

/// The text before any `=`, with dashes as underscores, which the kernel takes to be the same.
std::string word_name(std::string_view word);
std::optional<std::string> word_value(std::string_view word);

/// The words before any `--`. The rest belong to init.
Words kernel_words(const Words& words);

/// The value of the last kernel word of this name; empty for a bare word.
std::optional<std::string> last_value(const Words& words, std::string_view name);

/// Whether two words set the same thing, as `pti=on` and `nopti` do. Names that repeat on purpose, such as
/// `console=`, fight only their exact copy.
bool fights(std::string_view a, std::string_view b);

}  // namespace bootsift
