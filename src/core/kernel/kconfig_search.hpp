#pragma once

#include "core/kernel/kconfig_rules.hpp"

namespace bootsift {

/// The lines that a bisection lays over `good` on its way to `bad`: one for a choice, and none for an option
/// that only others set. `is_final` says that olddefconfig has completed both, so that what `bad` lacks is
/// off.
Strings options_to_search(std::string_view good, std::string_view bad, const KconfigRules& rules,
                          bool is_final);

}  // namespace bootsift
