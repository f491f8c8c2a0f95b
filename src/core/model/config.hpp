#pragma once

#include <functional>

#include "core/kernel/kernel.hpp"
#include "core/model/plan.hpp"
#include "core/model/role.hpp"

namespace bootsift {

/// A kernel to build. Files are named as among the run's inputs.
struct BuildSpec {
  std::string commit;
  std::string kconfig;
  /// Lines that replace the kconfig's own.
  Strings options;
  Strings patches;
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
};

constexpr std::size_t most_configs = 10'000;

/// Gives the kernels that a pattern stands for, in version order: at least one.
using KernelFinder = std::function<std::vector<Kernel>(const KernelPattern&)>;

/// The one kernel that a pattern stands for. Several are an InputError.
Kernel only_kernel(const KernelPattern& pattern, const KernelFinder& find);

struct Expansion {
  /// Kernels x axes in the order written, then the [[config]] rows, each with an id and a name of its own.
  std::vector<Config> configs;
  /// For those that came from a row.
  std::map<ConfigId, const ConfigRow*> rows;
};

Expansion expand_configs(const Plan& plan, const KernelFinder& find);

inline bool needs_build(const Config& config) { return config.build && config.kernel.image.empty(); }

}  // namespace bootsift
