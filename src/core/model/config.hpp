#pragma once

#include <functional>

#include "core/kernel/kernel.hpp"
#include "core/model/plan.hpp"

namespace bootsift {

/// A kernel to build. Files are named as among the run's inputs.
struct BuildSpec {
  std::string commit;
  std::string kconfig;
  /// Lines that replace the kconfig's own.
  Strings options;
  Strings patches;
};

/// A kernel and its boot flags.
struct Config {
  std::string name;
  Kernel kernel;
  Words flags;
  /// For a matrix: each axis's name, with this config's value on it.
  std::vector<std::pair<std::string, std::string>> axes;
  /// With this, `kernel` is empty until it has been built.
  std::optional<BuildSpec> build;
  /// For a bisection: its place between the ends.
  std::vector<std::uint32_t> point;
};

constexpr std::size_t most_configs = 10'000;

/// Gives the kernels that a pattern stands for, in version order: at least one.
using KernelFinder = std::function<std::vector<Kernel>(const KernelPattern&)>;

/// The one kernel that a pattern stands for. Several are an InputError.
Kernel only_kernel(const KernelPattern& pattern, const KernelFinder& find);

/// Kernels x axes in the order written, then the [[config]] rows, each under a name of its own.
std::vector<Config> expand_configs(const Plan& plan, const KernelFinder& find);

inline bool needs_build(const Config& config) { return config.build && config.kernel.image.empty(); }

}  // namespace bootsift
