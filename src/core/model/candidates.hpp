#pragma once

#include <cstdint>

#include "core/kernel/kernel.hpp"
#include "core/kernel/words.hpp"

namespace bootsift {

/// What lies between the ends. The lists run in parallel.
struct Candidates {
  /// Commit ids, patches, releases, lines of a kconfig, or flags, with `-flag` for one that only the good end
  /// has.
  Strings labels;
  /// For commits, patches and releases, as in BisectQuestion.
  std::vector<std::vector<std::uint32_t>> parents;
  /// For commits, by index: the ids of parents that are neither candidates nor the good end.
  std::map<std::uint32_t, Strings> outside_parents;
  std::vector<std::uint32_t> merges_with_good_end;
  Strings subjects;
  Strings authors;
  /// This many of the first commits are merge bases, there to be shown good.
  std::uint32_t merge_bases = 0;
  /// The bad end is there only as the end: it changes none of the plan's paths.
  bool bad_end_is_filtered = false;
  /// For flags: the good end's word that each replaces or removes, if any.
  Words displaced;
  std::vector<Kernel> kernels;
  /// For patches: their names among the run's inputs.
  Strings patches;
};

}  // namespace bootsift
