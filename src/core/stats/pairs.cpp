#include "core/stats/pairs.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "core/base/text.hpp"

namespace bootsift {

bool has_samples(const ConfigResult& config) {
  return std::ranges::any_of(config.samples, [](const auto& entry) {
    return std::ranges::any_of(entry.second, [](const BootSamples& boot) { return !boot.values.empty(); });
  });
}

Pairing choose_pairs(const Results& results) {
  Pairing pairing;
  const auto pair_with = [&](std::size_t wanted, std::size_t reference, std::size_t config) {
    if (reference == config) {
      return;
    }
    if (const ConfigPair pair{reference, config}; pairing.pairs.empty() || pairing.pairs.back() != pair) {
      pairing.pairs.push_back(pair);
    }
    if (reference != wanted) {
      add_once(pairing.stand_ins, {wanted, reference});
    }
  };
  std::optional<std::size_t> baseline;
  std::map<std::string, std::size_t> first_listed;
  std::map<std::string, std::size_t> first_measured;
  for (std::size_t i = 0; i < results.configs.size(); ++i) {
    const ConfigResult& config = results.configs[i];
    first_listed.try_emplace(config.kernel, i);
    if (has_samples(config)) {
      baseline = baseline.value_or(i);
      first_measured.try_emplace(config.kernel, i);
      pair_with(0, *baseline, i);
      pair_with(first_listed[config.kernel], first_measured[config.kernel], i);
    }
  }
  return pairing;
}

std::vector<ConfigPair> pairs_across_kernels(const Results& results) {
  std::vector<ConfigPair> pairs;
  std::map<std::string, std::size_t> first_with_settings;
  for (std::size_t i = 0; i < results.configs.size(); ++i) {
    if (const ConfigResult& config = results.configs[i]; has_samples(config)) {
      const std::size_t first = first_with_settings.try_emplace(config.settings(), i).first->second;
      if (results.configs[first].kernel != config.kernel) {
        pairs.push_back({first, i});
      }
    }
  }
  return pairs;
}

std::vector<bool> are_like_with_like(const Results& results, const std::vector<ConfigPair>& pairs) {
  const auto is_alike = [&](ConfigPair pair) {
    const ConfigResult& reference = results.configs[pair.reference];
    const ConfigResult& config = results.configs[pair.config];
    return reference.kernel == config.kernel || reference.settings() == config.settings();
  };
  std::vector<bool> has_a_like(results.configs.size());
  for (const ConfigPair pair : pairs) {
    has_a_like[pair.config] = has_a_like[pair.config] || is_alike(pair);
  }
  std::vector<bool> chosen;
  chosen.reserve(pairs.size());
  for (const ConfigPair pair : pairs) {
    chosen.push_back(is_alike(pair) || !has_a_like[pair.config]);
  }
  return chosen;
}

}  // namespace bootsift
