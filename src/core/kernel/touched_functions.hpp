#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// The functions in which a unified diff changes a line, going by the kernel's coding style. The more
/// context the diff has, the surer this is.
Strings touched_functions(std::string_view diff);

/// Whether a symbol is that function, or what the compiler or a system call's wrapper made of it.
bool is_symbol_of(const std::string& symbol, const std::string& function);

}  // namespace bootsift
