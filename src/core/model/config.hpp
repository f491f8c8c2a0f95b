#pragma once

#include <functional>

#include "core/kernel/kernel.hpp"
#include "core/model/plan.hpp"
#include "core/model/role.hpp"

namespace bootsift {

/// A kernel to build. Files are named as among the run's inputs.
struct BuildSpec {
  /// As the plan asked for it, such as "v6.12 + series.mbox". Empty in a bisection.
  std::string label;
  std::string commit;
  /// Commits to revert, in this order and before the patches.
  Strings reverts;
  std::string kconfig;
  /// Lines that replace the kconfig's own. Each must take effect.
  Strings options;
  /// The lines that a kconfig bisection is trying. Some may lack what they depend on.
  Strings tried_options;
  Strings patches;
  /// For `trim`: the modules to keep, as `lsmod` lists them.
  std::string modules_in_use;
};

/// A config's number in its run, from 0. Events name a config by it, and it indexes the lists that are by
/// config.
using ConfigId = std::size_t;

/// A kernel and its boot flags.
struct Config {
  ConfigId id = 0;
  Role role = Role::measured;
  std::string name;
  Kernel kernel;
  Words flags;
  /// For a matrix: each axis's name, with this config's value on it.
  std::vector<std::pair<std::string, std::string>> axes;
  /// With this, `kernel` is empty until it has been built.
  std::optional<BuildSpec> build;
  /// For a bisection: its place between the ends.
  std::vector<std::uint32_t> point;
  /// The candidates that are reverted in it.
  std::vector<std::uint32_t> reverted;
  /// Set after the boot.
  Sysctls sysctls;
};

/// "vm.swappiness=1 vm.dirty_ratio=5".
std::string sysctls_text(const Config& config);

constexpr std::size_t most_configs = 10'000;

/// Gives the kernels that a pattern stands for, in version order: at least one.
using KernelFinder = std::function<std::vector<Kernel>(const KernelPattern&)>;

/// The one kernel that a pattern stands for. Several are an InputError.
Kernel only_kernel(const KernelPattern& pattern, const KernelFinder& find);

/// Gives the kernels that a request stands for: one, or with `each_patch` the base and then a patch more
/// each.
using BuildFinder = std::function<std::vector<BuildSpec>(const BuildRequest&)>;

struct Expansion {
  /// Kernels x axes in the order written, then the [[config]] rows, each with an id and a name of its own.
  std::vector<Config> configs;
  /// The `setup` of each that has one.
  std::map<ConfigId, std::string> setups;
};

Expansion expand_configs(const Plan& plan, const KernelFinder& find, const BuildFinder& find_builds);

/// Whether bootsift builds or unpacks its kernel, and keeps it.
inline bool has_kept_kernel(const Config& config) { return config.build || config.kernel.ready_made; }

/// Whether that has still to be done.
inline bool lacks_kernel(const Config& config) {
  return has_kept_kernel(config) && config.kernel.image.empty();
}

/// Whether it must be built, unpacked or linked anew before its next boot.
inline bool needs_build(const Config& config) {
  return lacks_kernel(config) || config.kernel.is_layout_spent;
}

}  // namespace bootsift
