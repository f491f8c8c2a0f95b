#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// Results go to standard output, and everything else to standard error. All but print_raw() make the text
/// safe for a terminal.
void print(std::string_view text);
void print_raw(std::string_view text);
void tell(std::string_view text);

/// One line on standard error, after "bootsift:", "warning:" or "error:".
void say(std::string_view message);
void warn(std::string_view message);
void complain(std::string_view message);

/// Nothing unless standard output is a terminal.
std::optional<std::size_t> terminal_width();

/// Asks at the terminal. Without one, throws an Error that names --yes.
bool confirm(std::string_view question);

/// Left-aligned columns, two spaces apart.
std::string columns(const std::vector<Strings>& rows, std::string_view indent = "");

}  // namespace bootsift
