#pragma once

#include "machine/kbuild/workplace.hpp"

namespace bootsift {

/// The kernel's own make, out of tree.
class Make {
 public:
  /// Looks at the workplace's tools, and sets its variables so that two builds of one source are alike. `env`
  /// is that of [build].
  Make(Workplace& workplace, const Variables& env);

  /// The compiler, the linker and the other tools that shape a kernel, by their versions and checksums.
  [[nodiscard]] const std::string& toolchain() const { return toolchain_; }

  /// A shell command that makes these targets.
  [[nodiscard]] std::string command(std::string_view arguments) const;

  /// Has the next build use a kconfig that is complete already.
  void use(const std::string& kconfig);

  /// What olddefconfig makes of a kconfig. That is also what the next build uses.
  std::string complete(const std::string& kconfig);

  /// Leaves `vmlinuz`, `release`, `config` and perhaps stripped `modules` in the workplace's `output`.
  void build_kernel(bool has_modules);

  /// Has the next build link the kernel with this layout. The seed is also its build number, as in `uname
  /// -v`.
  void begin_layout(const std::string& seed);
  /// Whether the last build did so.
  [[nodiscard]] bool was_padded();

  /// Leaves only `vmlinuz` in `output`.
  void build_image();

  /// Those of these files of the source that the last build read. All, if it kept no record.
  Strings files_read(const Strings& paths);

  [[nodiscard]] Workplace& workplace() const { return workplace_; }

 private:
  Workplace& workplace_;
  std::string toolchain_;
  /// The kernel's Makefile sets these itself, and only an argument overrides that.
  std::string tool_arguments_;
};

/// The compiler that the kernel's Makefile would choose, as a command.
std::string compiler_for(const Variables& env);
std::string linker_for(const Variables& env);

}  // namespace bootsift
