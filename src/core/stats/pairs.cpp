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
    add_once(pairing.pairs, {reference, config});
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

}  // namespace bootsift
