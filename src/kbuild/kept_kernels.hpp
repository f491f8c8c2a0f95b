#pragma once

#include "system/machine.hpp"

namespace bootsift {

/// The kernels that bootsift has built. They live in its state directory, where no boot menu looks, each in a
/// directory named after all that went into it, with `vmlinuz`, `release`, and perhaps `initrd` and `config`.
class KeptKernels {
 public:
  explicit KeptKernels(Machine machine) : machine_(std::move(machine)) {}

  [[nodiscard]] fs::path directory(const std::string& key) const;
  /// Where checkouts, objects and the compiler's cache go.
  [[nodiscard]] fs::path workshop() const { return machine_.state_directory() / "build"; }

  /// Moves a build's modules to /lib/modules/RELEASE, marked as bootsift's. Throws an Error rather than touch
  /// a directory that bootsift did not make, or the running kernel's.
  void install_modules(const fs::path& modules, const std::string& release) const;

  /// Debian's mkinitramfs fails unless /boot/config-RELEASE shows which compressions the kernel reads.
  void lend_kconfig(const std::string& kconfig, const std::string& release) const;
  void take_back_kconfigs() const;

  /// Makes a finished build durable, and only then gives it its name.
  void keep(const fs::path& output, const std::string& key) const;

  /// Removes every kernel with its modules, except the running one, and the workshop. Returns how many went.
  std::size_t clean() const;  // NOLINT(modernize-use-nodiscard)

 private:
  Machine machine_;
};

}  // namespace bootsift
