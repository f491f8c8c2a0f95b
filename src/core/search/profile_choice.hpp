#pragma once

#include "core/search/adaptive.hpp"
#include "core/search/bisection.hpp"
#include "core/stats/pairs.hpp"

namespace bootsift {

/// A change that is worth a profile of each side.
struct ProfileSubject {
  ConfigPair pair;
  std::size_t benchmark = 0;
  /// Index into Results::metrics.
  std::size_t metric = 0;
};

constexpr std::size_t most_profile_subjects = 3;

/// The largest changes that have a verdict, each of another pair or benchmark. Only the benchmarks that are
/// `eligible` count.
std::vector<ProfileSubject> subjects_in_matrix(const Evidence& evidence, const Goal& goal,
                                               const std::vector<std::size_t>& eligible);

/// The largest culprit against its parent, or a set of options against the good end. None without a culprit.
std::vector<ProfileSubject> subjects_in_bisection(const BisectSpec& spec, const Evidence& evidence,
                                                  const BisectAnswer& answer);

}  // namespace bootsift
