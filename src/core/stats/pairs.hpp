#pragma once

#include <cstddef>
#include <vector>

#include "core/model/results.hpp"

namespace bootsift {

/// Two configs to compare, by index into Results::configs.
struct ConfigPair {
  std::size_t reference = 0;
  std::size_t config = 0;

  bool operator==(const ConfigPair&) const = default;
};

/// A reference config that has no results, and the one used in its place.
struct StandIn {
  std::size_t missing = 0;
  std::size_t used = 0;

  bool operator==(const StandIn&) const = default;
};

struct Pairing {
  std::vector<ConfigPair> pairs;
  std::vector<StandIn> stand_ins;
};

bool has_samples(const ConfigResult& config);

/// Pairs each config that has samples with the baseline, and with the first config of its own kernel. Where
/// such a reference has no samples, the first config that has some stands in for it.
Pairing choose_pairs(const Results& results);

/// Pairs each config with the first that has the same settings on another kernel.
std::vector<ConfigPair> pairs_across_kernels(const Results& results);

/// Those of the pairs in which only the kernel differs, or only the settings. A config that has no such
/// pair keeps the one that it has.
std::vector<bool> are_like_with_like(const Results& results, const std::vector<ConfigPair>& pairs);

}  // namespace bootsift
