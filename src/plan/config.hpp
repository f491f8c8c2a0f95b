#pragma once

#include <functional>

#include "kernel/kernel.hpp"
#include "plan/plan.hpp"

namespace bootsift {

/// A kernel and its boot flags.
struct Config {
  std::string name;
  Kernel kernel;
  Words flags;
  /// For a matrix: each axis's name, with this config's value on it.
  std::vector<std::pair<std::string, std::string>> axes;
};

constexpr std::size_t most_configs = 10'000;

/// Gives the kernels that a pattern stands for, in version order: at least one.
using KernelFinder = std::function<std::vector<Kernel>(const KernelPattern&)>;

/// The one kernel that a pattern stands for. Several are an InputError.
Kernel only_kernel(const KernelPattern& pattern, const KernelFinder& find);

/// Kernels x axes in the order written, then the [[config]] rows, each under a name of its own.
std::vector<Config> expand_configs(const Plan& plan, const KernelFinder& find);

}  // namespace bootsift
