#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// Mitigations that share one mechanism, and so can only be turned off together.
struct MitigationSwitch {
  /// The vulnerabilities by their names in /sys, as in "mds+tsx_async_abort".
  std::string name;
  Words off;
};

/// One for each mechanism that is active and has a flag. `vulnerabilities` is the kernel's line for each.
std::vector<MitigationSwitch> active_mitigations(const Variables& vulnerabilities, bool is_pti_on,
                                                 const std::string& architecture);

}  // namespace bootsift
