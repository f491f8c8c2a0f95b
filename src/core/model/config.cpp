#include "core/model/config.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace bootsift {
namespace {

std::string with_settings(const std::string& name, const Config& config) {
  return trim(trim(name + " " + format_words(config.flags)) + " " + sysctls_text(config));
}

std::vector<Config> cross(const std::vector<Config>& configs, const Axis& axis) {
  if (configs.size() * axis.values.size() > most_configs) {
    throw InputError("the plan has more than {} configs. Use fewer kernels or flags, or bisect them.",
                     most_configs);
  }
  std::vector<Config> product;
  for (const auto& config : configs) {
    for (const auto& value : axis.values) {
      Config& added = product.emplace_back(config);
      added.flags.insert(added.flags.end(), value.flags.begin(), value.flags.end());
      if (value.sysctl) {
        added.sysctls.push_back(*value.sysctl);
      }
      added.axes.emplace_back(axis.name, value.label);
    }
  }
  return product;
}

/// The label stands for the release until the build gives the real one.
std::vector<Config> built_configs(const KernelChoice& choice, const BuildFinder& find_builds) {
  const std::vector<BuildSpec> builds = find_builds(choice.build.value());
  std::vector<Config> configs;
  for (const auto& build : builds) {
    Config config{.name = choice.name, .kernel = {.release = build.label}, .build = build};
    if (choice.build->each_patch && !choice.name.empty()) {
      config.name += fmt::format(" {}/{}", configs.size(), builds.size() - 1);
    }
    configs.push_back(config);
  }
  return configs;
}

bool has_same_kernel(const Config& a, const Config& b) {
  if (a.build || b.build) {
    return a.build && b.build && a.build->label == b.build->label;
  }
  return a.kernel.is_same_as(b.kernel);
}

std::vector<Config> configs_of(const KernelChoice& choice, const KernelFinder& find,
                               const BuildFinder& find_builds) {
  if (choice.build) {
    return built_configs(choice, find_builds);
  }
  if (!choice.name.empty()) {
    return {{.name = choice.name, .kernel = only_kernel(choice.kernel, find)}};
  }
  std::vector<Config> configs;
  for (const auto& kernel : find(choice.kernel)) {
    configs.push_back({.kernel = kernel});
  }
  return configs;
}

std::vector<Config> matrix_configs(const Matrix& matrix, const KernelFinder& find,
                                   const BuildFinder& find_builds) {
  std::vector<Config> configs;
  for (const auto& choice : matrix.kernels) {
    for (const auto& config : configs_of(choice, find, find_builds)) {
      if (std::ranges::none_of(configs, [&](const Config& seen) { return has_same_kernel(seen, config); })) {
        configs.push_back(config);
      }
    }
  }
  for (const auto& axis : matrix.axes) {
    configs = cross(configs, axis);
  }
  for (auto& config : configs) {
    if (!config.name.empty()) {
      config.name = with_settings(config.name, config);
    }
  }
  return configs;
}

std::vector<Config> row_configs(const ConfigRow& row, const KernelFinder& find,
                                const BuildFinder& find_builds) {
  std::vector<Config> configs;
  if (row.choice.build) {
    configs = built_configs(row.choice, find_builds);
  } else {
    configs = {{.name = row.choice.name, .kernel = only_kernel(row.choice.kernel, find)}};
  }
  for (auto& config : configs) {
    config.flags = row.flags;
    config.kernel.initrds = row.initrds.value_or(config.kernel.initrds);
  }
  return configs;
}

/// A series begins with its base, which the plan may have listed already.
bool repeats_base(const ConfigRow& row, const Config& first, const std::vector<Config>& earlier) {
  const auto is_base = [&](const Config& config) {
    return has_same_kernel(config, first) && config.flags == first.flags;
  };
  return row.choice.build && row.choice.build->each_patch && std::ranges::any_of(earlier, is_base);
}

/// Two packages may hold one release, and are then told apart by their files.
std::string label_of(const Kernel& kernel, const std::vector<Config>& configs) {
  const auto file_name = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  const auto is_namesake = [&](const Config& other) {
    return other.kernel.release == kernel.release && !other.kernel.is_same_as(kernel);
  };
  if (kernel.ready_made && std::ranges::any_of(configs, is_namesake)) {
    const std::string& path = kernel.ready_made->paths.at(0);
    const auto has_same_file_name = [&](const Config& other) {
      return is_namesake(other) && other.kernel.ready_made &&
             file_name(other.kernel.ready_made->paths.at(0)) == file_name(path);
    };
    return std::ranges::any_of(configs, has_same_file_name) ? path : file_name(path);
  }
  return kernel.release.empty() ? file_name(kernel.image) : kernel.release;
}

void name_configs(std::vector<Config>& configs) {
  std::map<std::string, int> uses;
  for (const auto& config : configs) {
    ++uses[config.name];
  }
  for (auto& config : configs) {
    if (config.name.empty()) {
      const std::string name = with_settings(label_of(config.kernel, configs), config);
      const int use = ++uses[name];
      config.name = use == 1 ? name : fmt::format("{} #{}", name, use);
    }
  }
}

}  // namespace

std::string sysctls_text(const Config& config) {
  Words words;
  for (const auto& sysctl : config.sysctls) {
    words.push_back(sysctl.name() + "=" + sysctl.value);
  }
  return format_words(words);
}

Kernel only_kernel(const KernelPattern& pattern, const KernelFinder& find) {
  const auto kernels = find(pattern);
  if (kernels.size() > 1 && kernels.back().ready_made) {
    throw InputError("{}: '{}' matches {} kernels, and one is needed here. Name its files, such as '{}'.",
                     pattern.where, pattern.text, kernels.size(),
                     join(kernels.back().ready_made->paths, "', '"));
  }
  if (kernels.size() > 1) {
    throw InputError("{}: '{}' matches {} kernels, and one is needed here. Write its release, such as '{}'.",
                     pattern.where, pattern.text, kernels.size(), kernels.back().release);
  }
  return kernels.at(0);
}

Expansion expand_configs(const Plan& plan, const KernelFinder& find, const BuildFinder& find_builds) {
  Expansion expansion;
  std::vector<Config>& configs = expansion.configs;
  if (plan.matrix) {
    configs = matrix_configs(*plan.matrix, find, find_builds);
  }
  for (const auto& row : plan.rows) {
    std::vector<Config> added = row_configs(row, find, find_builds);
    if (repeats_base(row, added.front(), configs)) {
      added.erase(added.begin());
    }
    for (const auto& config : added) {
      if (!row.setup.empty()) {
        expansion.setups[configs.size()] = row.setup;
      }
      configs.push_back(config);
    }
    if (configs.size() > most_configs) {
      throw InputError("the plan has more than {} configs. Split it into several plans.", most_configs);
    }
  }
  for (ConfigId id = 0; id < configs.size(); ++id) {
    configs[id].id = id;
  }
  name_configs(configs);
  return expansion;
}

}  // namespace bootsift
