#pragma once

#include <functional>

#include "machine/system/machine.hpp"
#include "machine/system/privacy.hpp"

namespace bootsift {

/// The kernels that bootsift has built or unpacked. They live in its state directory, where no boot menu
/// looks, each in a directory named by its key, with `vmlinuz`, `release`, and perhaps `initrd` and `config`.
///
/// Their modules must be in /lib/modules/RELEASE, where a mark records whose they are and what bootsift put
/// there. Two kernels with one release take turns: the modules of the one that waits are in its own
/// directory. /lib/modules/RELEASE is the owner's from the moment that they install a kernel of that release,
/// or change a module in it.
class KeptKernels {
 public:
  /// `installed` lists the releases of the machine's own kernels.
  KeptKernels(Machine machine, Strings installed)
      : machine_(std::move(machine)), installed_(std::move(installed)) {}

  [[nodiscard]] fs::path directory(const std::string& key) const;

  [[nodiscard]] std::vector<fs::path> directories() const;

  /// Whether the kernel is kept, and its own modules are in place or can be put there.
  [[nodiscard]] bool is_whole(const std::string& key) const;

  /// Whether /lib/modules/RELEASE holds modules that are not bootsift's to replace.
  [[nodiscard]] bool has_owners_modules(const std::string& release) const;

  /// Copies a new kernel's modules to /lib/modules/RELEASE. Throws an Error rather than touch the owner's.
  void install_modules(const fs::path& modules, const std::string& release, Reader reader) const;

  /// For a new kernel that has no modules: sets aside those of another kept kernel of its release.
  void clear_modules(const std::string& release) const;

  /// Puts a whole kernel's own modules in place, before it is booted.
  void bring_modules(const std::string& key, Reader reader) const;

  /// Puts them in place for `change`, and takes what it leaves there as the kernel's own.
  void change_modules(const std::string& key, Reader reader, const std::function<void()>& change) const;

  /// Debian's mkinitramfs fails unless /boot/config-RELEASE shows which compressions the kernel reads.
  void lend_kconfig(const std::string& kconfig, const std::string& release) const;
  void take_back_kconfigs() const;

  /// Makes a finished build durable, and only then gives it its name.
  void keep(const fs::path& output, const std::string& key) const;

  struct Cleaning {
    std::size_t removed = 0;
    /// Directories of modules that have become the owner's.
    Strings handed_over;
  };
  /// Removes the workshop, and every kernel with its modules, except the running one and the releases
  /// `in_use`.
  [[nodiscard]] Cleaning clean(const Strings& in_use) const;

 private:
  [[nodiscard]] std::string release_of(const std::string& key) const;
  [[nodiscard]] fs::path modules_of(const std::string& release) const;
  [[nodiscard]] bool owns_modules(const std::string& release) const;
  [[nodiscard]] bool has_own_modules_in_place(const std::string& key) const;
  /// Completes the mark, once the modules are all there.
  void seal_modules(const std::string& release, const std::string& key) const;

  Machine machine_;
  Strings installed_;
};

/// Where checkouts, objects and the compiler's cache go.
inline fs::path build_workshop(const Machine& machine) { return machine.state_directory() / "build"; }

/// The directories in /lib/modules that bootsift has marked as its own.
std::vector<fs::path> marked_module_directories(const Machine& machine);

}  // namespace bootsift
