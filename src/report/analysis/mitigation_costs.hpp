#pragma once

#include "core/stats/comparison.hpp"

namespace bootsift {

/// What turning one mitigation off, or all, gained and gave up.
struct MitigationCost {
  std::string name;
  std::size_t config = 0;
  /// The percent of the default's time that it saves, over all judged metrics. Nothing if not measured.
  std::optional<double> saved_percent;
  /// Whether some metric is shown to be better for it.
  bool is_shown = false;
  /// The kernel's own line for each vulnerability, where that differs from the default's.
  Variables exposed;
};

enum class Additivity { adds_up, parts_are_less, parts_are_more, unknown };
template <>
inline constexpr auto spellings<Additivity> =
    spelt_as("adds-up", "parts-are-less", "parts-are-more", "unknown");

/// The configs of `mitigations = "each"` for one kernel, and one value of every other axis.
struct MitigationRanking {
  std::size_t baseline = 0;
  /// The dearest first.
  std::vector<MitigationCost> parts;
  MitigationCost whole;
  /// The sum of what the parts save, if all were measured.
  std::optional<double> parts_percent;
  Additivity additivity = Additivity::unknown;
};

/// Each config of that axis against the one that has nothing off, and is otherwise the same.
std::vector<ConfigPair> mitigation_pairs(const Results& results);

std::vector<MitigationRanking> rank_mitigations(const Results& results,
                                                const std::vector<PairComparison>& pairs);

}  // namespace bootsift
