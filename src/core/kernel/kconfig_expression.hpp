#pragma once

#include "core/kernel/kconfig.hpp"

namespace bootsift {

/// The expressions of Kconfig files, such as "PCI && (X86 || COMPILE_TEST)".

enum class Tristate { no, module, yes };

/// The words and operators of a line, up to its comment. A string or a $(macro) is one word.
Strings kconfig_tokens(std::string_view line);

/// The parts that must all hold: two for "A && (B || C)", and one for "A && B || C".
std::vector<Strings> conjuncts_of(const Strings& expression);

/// A macro asks the toolchain, and is taken to hold.
Tristate evaluate_expression(const Strings& expression, const Kconfig& kconfig);

/// Each with its "CONFIG_".
Strings options_named_in(const Strings& expression);

std::string expression_text(const Strings& expression);

}  // namespace bootsift
