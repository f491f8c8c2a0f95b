#pragma once

#include <set>

#include "core/kernel/kconfig_rules.hpp"

namespace bootsift {

/// What the machine and the plan need of a trimmed kernel.
struct InUse {
  std::set<std::string> modules;
  bool btf = false;

  /// A module's name on each line, which localmodconfig takes as LSMOD.
  [[nodiscard]] std::string text() const;
  static InUse from_text(std::string_view text);
};

/// Whether a command names a tool that reads the kernel's BTF.
bool runs_bpf_tool(std::string_view command);

/// Whether one of these options is plainly about debug information, or known to need it.
bool asks_for_debug_info(const Kconfig& asked);

/// The lines that trim `full`, a final kconfig, to the modules that localmodconfig left in `local`. All that
/// the `asked` options rest on stays.
Strings trimming_lines(const Kconfig& full, const Kconfig& local, const Kconfig& asked,
                       const KconfigRules& rules, bool keeps_btf);

}  // namespace bootsift
