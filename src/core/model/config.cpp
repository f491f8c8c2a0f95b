#include "core/model/config.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace bootsift {
namespace {

std::vector<Config> cross(const std::vector<Config>& configs, const Axis& axis) {
  if (configs.size() * axis.values.size() > most_configs) {
    throw InputError("the plan has more than {} configs. Use fewer kernels or flags, or bisect them.",
                     most_configs);
  }
  std::vector<Config> product;
  for (const auto& config : configs) {
    for (const auto& words : axis.values) {
      Config& added = product.emplace_back(config);
      added.flags.insert(added.flags.end(), words.begin(), words.end());
      added.axes.emplace_back(axis.name, format_words(words));
    }
  }
  return product;
}

std::vector<Config> matrix_configs(const Matrix& matrix, const KernelFinder& find) {
  std::vector<Config> configs;
  for (const auto& pattern : matrix.kernels) {
    for (const auto& kernel : find(pattern)) {
      if (std::ranges::none_of(configs,
                               [&](const Config& seen) { return seen.kernel.image == kernel.image; })) {
        configs.push_back({.kernel = kernel});
      }
    }
  }
  for (const auto& axis : matrix.axes) {
    configs = cross(configs, axis);
  }
  return configs;
}

/// Stands for the release until the build gives the real one.
std::string built_name(const ConfigRow& row) {
  Strings parts = row.patches;
  parts.push_back(row.kconfig);
  for (auto& part : parts) {
    part = part.substr(part.rfind('/') + 1);
  }
  parts.insert(parts.end(), row.options.begin(), row.options.end());
  parts.insert(parts.begin(), row.ref->text);
  std::erase(parts, "");
  return join(parts, " + ");
}

Config row_config(const ConfigRow& row, const KernelFinder& find) {
  if (row.ref) {
    return {.name = row.name, .kernel = {.release = built_name(row)}, .flags = row.flags};
  }
  Config config{.name = row.name, .kernel = only_kernel(row.kernel, find), .flags = row.flags};
  config.kernel.initrds = row.initrds.value_or(config.kernel.initrds);
  return config;
}

void name_configs(std::vector<Config>& configs) {
  std::map<std::string, int> uses;
  for (const auto& config : configs) {
    ++uses[config.name];
  }
  for (auto& config : configs) {
    if (config.name.empty()) {
      const Kernel& kernel = config.kernel;
      const std::string label =
          kernel.release.empty() ? kernel.image.substr(kernel.image.rfind('/') + 1) : kernel.release;
      const std::string name = trim(label + " " + format_words(config.flags));
      const int use = ++uses[name];
      config.name = use == 1 ? name : fmt::format("{} #{}", name, use);
    }
  }
}

}  // namespace

Kernel only_kernel(const KernelPattern& pattern, const KernelFinder& find) {
  const auto kernels = find(pattern);
  if (kernels.size() > 1) {
    throw InputError("{}: '{}' matches {} kernels, and one is needed here. Write its release, such as '{}'.",
                     pattern.where, pattern.text, kernels.size(), kernels.back().release);
  }
  return kernels.at(0);
}

Expansion expand_configs(const Plan& plan, const KernelFinder& find) {
  Expansion expansion;
  std::vector<Config>& configs = expansion.configs;
  if (plan.matrix) {
    configs = matrix_configs(*plan.matrix, find);
  }
  if (configs.size() + plan.rows.size() > most_configs) {
    throw InputError("the plan has more than {} configs. Split it into several plans.", most_configs);
  }
  for (const auto& row : plan.rows) {
    expansion.rows[configs.size()] = &row;
    configs.push_back(row_config(row, find));
  }
  for (ConfigId id = 0; id < configs.size(); ++id) {
    configs[id].id = id;
  }
  name_configs(configs);
  return expansion;
}

}  // namespace bootsift
