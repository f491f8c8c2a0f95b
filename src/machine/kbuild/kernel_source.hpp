#pragma once

#include <memory>

#include "core/model/config.hpp"
#include "core/model/stored_plan.hpp"
#include "machine/kbuild/build_log.hpp"
#include "machine/system/machine.hpp"
#include "machine/system/privacy.hpp"

namespace bootsift {

/// One kernel to make.
struct BuildOrder {
  /// Has a `build`, or a kernel that is `ready_made`.
  Config config;
  /// Holds the files that the config's BuildSpec names.
  fs::path inputs;
  fs::path log;
  /// From an empty directory, and without ccache.
  bool from_scratch = false;
  Duration limit{};
  Reader reader;
  /// The releases of the machine's own kernels.
  Strings installed;
  /// Tells this run from every other.
  std::string run;
  /// The seed for this image, and then some for later ones. Empty if the kernel is to have one layout only.
  Strings layouts;
  /// For the bad end of a kconfig bisection: the good end's kconfig, as it was built.
  std::optional<std::string> good_kconfig;
};

/// What the built-in build leaves beside a kernel: the end of its release, which it may share with others,
/// and the number that `uname -v` gives, by which it is then told from them.
constexpr const char* localversion_file = "localversion";
constexpr const char* build_number_file = "build-number";

/// Such a number, which is the same for the same text.
inline std::string build_number_from(std::string_view text) {
  constexpr std::uint64_t limit = 2'147'483'646;
  return std::to_string(std::stoull(digest(text), nullptr, 16) % limit + 1);
}

/// Where a kernel comes from: the built-in build or a `command`, here or on another host, or a package. A
/// source only names its kernel and fills a directory. What follows is the same for all (installer.hpp).
class KernelSource {
 public:
  virtual ~KernelSource() = default;

  /// A digest of all that goes into the kernel. A kept kernel with the same key is not made again. Call it
  /// first.
  [[nodiscard]] virtual std::string key() = 0;

  /// Leaves `vmlinuz` and `release` in an empty directory, and perhaps `config`, `initrd` and `modules`.
  /// `localversion` is for a release of its own, if the source has a say in that.
  virtual void fill(const fs::path& directory, const std::string& localversion) = 0;

  /// After fill(): whether the image has the first of the order's layouts.
  [[nodiscard]] virtual bool has_layouts() const { return false; }

  /// For a kernel that has them: leaves another layout of it in an empty directory, as `vmlinuz`.
  virtual void relink(const fs::path& /*directory*/, const std::string& /*localversion*/,
                      const std::string& /*seed*/) {}

  /// Equal for two kernels that are known to run the same code. `directory` is the kernel's, filled or kept.
  [[nodiscard]] virtual std::string identity(const fs::path& directory) = 0;

  /// The options that would turn `good_kconfig` into that of the kernel in `directory`.
  [[nodiscard]] virtual Strings kconfig_changes(const std::string& /*good_kconfig*/,
                                                const fs::path& /*directory*/) {
    return {};
  }

  /// Where `post` runs, and what it is told.
  [[nodiscard]] virtual Origin setting_for_post() const = 0;
};

/// `bench` is a private directory that lasts between builds of one repository.
std::unique_ptr<KernelSource> compiled_source(const Machine& machine, const StoredPlan& plan,
                                              const BuildOrder& order, const fs::path& bench, BuildLog& log);

std::unique_ptr<KernelSource> ready_made_source(const StoredPlan& plan, const ReadyMade& kernel,
                                                BuildLog& log);

}  // namespace bootsift
