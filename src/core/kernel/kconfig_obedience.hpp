#pragma once

#include "core/kernel/kconfig_rules.hpp"

namespace bootsift {

/// Whether `built` shows by itself that every line of `asked` took effect, with no need to read the rules.
bool plainly_obeys(const Kconfig& built, const Kconfig& asked);

/// A sentence for each line of `asked` that did not take effect in `built`, with the reason if the rules show
/// it. `spans_revisions` is for a bisection, where an option may be turned off before it exists.
Strings disobeyed_lines(const Kconfig& built, const Kconfig& asked, const KconfigRules& rules,
                        bool spans_revisions);

}  // namespace bootsift
