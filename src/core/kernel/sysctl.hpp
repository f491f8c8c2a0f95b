#pragma once

#include "core/kernel/words.hpp"

namespace bootsift {

/// A value for one file in /proc/sys.
struct Sysctl {
  /// Below /proc/sys: "vm/swappiness".
  std::string path;
  std::string value;
  /// The flag or the file that asks for it.
  std::string source;

  /// As people write it: "vm.swappiness".
  [[nodiscard]] std::string name() const { return replace_all(path, "/", "."); }
};

using Sysctls = std::vector<Sysctl>;

/// Whether the word is `sysctl.NAME` or `sysctl/NAME`.
bool is_sysctl_flag(std::string_view word);

/// What one flag sets: a `sysctl.` flag, or one like `panic=` that is another name for a sysctl.
Sysctls sysctls_of_flag(const std::string& word);

/// What a line leaves in force, by path. The kernel applies `sysctl.` flags after all the others.
std::map<std::string, Sysctl> sysctls_of_line(const Words& line);

/// The assignments in a file of sysctl.d, in order. Their paths may be globs.
Sysctls parse_sysctl_file(std::string_view text, const std::string& file);

/// Which of those assignments has the last say on a path. One that names it beats any glob.
std::optional<Sysctl> last_assignment(const Sysctls& assignments, const std::string& path);

/// A whole number as the kernel reads it (0x10 and 020 are both 16), in decimal.
std::optional<std::string> kernel_number(std::string_view text);

/// Whether a file that reads `found` holds what was asked for, which the kernel prints in its own way.
bool holds_value(const Sysctl& asked, std::string_view found);

/// Whether writing to the path makes the kernel do something once, and leaves no value to read back.
bool is_trigger(const std::string& path);

}  // namespace bootsift
