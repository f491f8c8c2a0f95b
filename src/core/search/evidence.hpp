#pragma once

#include <variant>

#include "core/model/config.hpp"
#include "core/model/results.hpp"
#include "core/search/bisector.hpp"

namespace bootsift {

/// How one benchmark has fared under one config.
struct Attempts {
  /// Boots in which it gave a sample or came to an end without one.
  int boots = 0;
  /// Those of them that gave a sample.
  int fruitful = 0;
  /// Boots in a row that died while it ran.
  int crashes = 0;
  bool given_up = false;
};

struct ConfigProgress {
  /// By index into the plan's benchmarks.
  std::vector<Attempts> benchmarks;
  /// Not to be booted again.
  bool retired = false;
};

/// Why a config is booted. A matrix's rounds count as a search.
enum class Purpose {
  search,
  /// A coin chose between a culprit and what lacks it.
  proof,
  /// A coin chose between the bad end and the bad end with the culprit reverted.
  revert,
  /// To run benchmarks under perf, which gives no sample.
  profile,
};
template <>
inline constexpr auto spellings<Purpose> = spelt_as("search", "proof", "revert", "profile");
template <>
inline constexpr auto spellings<Mark::Kind> = spelt_as("good", "bad", "skip");

/// An observation, with where it came from.
struct Testimony : Observation {
  ConfigId config = 0;
  /// For a duplicate: the config that it is the same as.
  ConfigId original = 0;
  /// For a boot: as in its Trial.
  Purpose purpose = Purpose::search;
  Point reverted;
};

/// All that a search may know. The three lists of configs run in parallel.
struct Evidence {
  std::vector<Config> configs;
  std::vector<ConfigProgress> progress;
  Results results;
  /// For a bisection, in the order made.
  std::vector<Testimony> observations;
  /// What each `bootsift mark` said that has not been undone, oldest first.
  std::vector<std::vector<Mark>> marks;

  /// Only in a bisection.
  [[nodiscard]] const Config& good_end() const { return configs.at(id_with_role(configs, Role::good_end)); }
};

/// Boot this config and run these benchmarks.
struct Trial {
  ConfigId config = 0;
  std::vector<std::size_t> benchmarks;
  /// The trials that must follow, this one included, for the rounds to stay balanced.
  int commits_to = 1;
  Purpose purpose = Purpose::search;
  /// The culprits whose revert is being tested or, in a search, that have been reverted throughout.
  Point reverted;
};

struct SearchOver {};

/// The answer to "which config next?". It depends on the evidence alone, so it is the same after any reboot.
/// A Config is one to add to the run, before asking again.
using Choice = std::variant<Trial, Config, SearchOver>;

}  // namespace bootsift
