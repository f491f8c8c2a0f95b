#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// One command of GRUB script, as written: its words still hold their quotes and variables.
/// A brace is a statement's last word if it opens a block, and a statement of its own if it closes one.
using GrubStatement = Strings;

std::vector<GrubStatement> split_grub_script(std::string_view script);

/// The words as GRUB would pass them to the command.
Strings expand_grub_words(const GrubStatement& statement, const Variables& variables);

/// Words that GRUB reads back exactly as given, quoted where they need it.
std::string format_grub_command(const Strings& words);

}  // namespace bootsift
