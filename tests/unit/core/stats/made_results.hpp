#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/model/results.hpp"

namespace bootsift {

/// Five boots that lie within 0.2% of `centre`, and whose geometric mean is the same multiple of it.
inline std::vector<double> boots_near(double centre) {
  return {centre * 0.998, centre * 0.999, centre, centre * 1.001, centre * 1.002};
}

/// A config with one list for each metric, holding one sample for each boot.
inline ConfigResult made_config(const std::string& kernel, const std::string& flags,
                                const std::vector<std::vector<double>>& metrics = {}) {
  ConfigResult config{.name = trim(kernel + " " + flags), .kernel = kernel, .flags = flags};
  for (std::size_t metric = 0; metric < metrics.size(); ++metric) {
    int boot = 0;
    for (const double value : metrics[metric]) {
      config.samples[metric].push_back({++boot, {value}});
      config.boots = boot;
      config.status = ConfigStatus::measured;
    }
  }
  return config;
}

}  // namespace bootsift
