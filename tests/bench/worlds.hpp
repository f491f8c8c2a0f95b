#pragma once

#include <map>
#include <string>

#include "core/search/simulated_search.hpp"

// Simulated machines that misbehave as real ones do. Time counts in boots: a build takes 5, and a link 1.
namespace bootsift::simulated {

constexpr std::uint32_t world_commits = 1024;
/// A step, as a difference of logs. It is above the 2% within which the ends count as the same.
constexpr double world_step = 0.05;

/// The least share of right answers in percent, and the most that they may cost on average.
struct Target {
  double right = 0;
  double boots = 0;
  double builds = 0;
  double layouts = 0;
};

struct World {
  enum class Shape { straight, merges, options };

  std::string name;
  /// A step over the sd of one boot.
  double ratio = 4;
  /// The number of commits with a step each, or of options that make one step together.
  int culprits = 1;
  Shape shape = Shape::straight;
  /// One step spread over this many commits.
  int slope = 0;
  /// The number of runs of up to 20 commits that do not build.
  int broken_runs = 0;
  /// The sd of a binary's own offset, in sds of a boot.
  double offset = 0;
  /// The first binaries of the ends differ by 3% through their offsets alone.
  bool has_lucky_ends = false;
  bool has_layouts = true;
  /// In steps: for each 100 units of time; once, at a time from 20 to 70; and for 10 units in every 40.
  double drift = 0;
  double shift = 0;
  double cron = 0;
  /// The correlation between the noise of one boot and the next.
  double memory = 0;
  /// The share of boots that are slow by a step, and of those that are slow by ten sds.
  double slow = 0;
  double wild = 0;
  /// If not 0, the noise is Student's t with these degrees of freedom.
  int tails = 0;
  /// For a test: how often bad and good kernels fail, and any kernel for 10 units of time in every 60.
  double bad_fails = 0;
  double good_fails = 0;
  double burst = 0;
  /// Every world must be wrong at most once in 100. Some have these targets too.
  std::optional<Target> target;

  [[nodiscard]] bool is_test() const { return bad_fails > 0; }
};

std::vector<World> all_worlds();

/// Sums over trials.
struct WorldScore {
  int trials = 0;
  /// Named with a confidence: a commit with no step of its own, or a range or a set that is not the truth.
  int wrong = 0;
  /// Every culprit was found or, if broken commits hide it, its range. With none: no regression, or for a
  /// slope nobody named.
  int right = 0;
  int likely = 0;
  int boots = 0;
  int builds = 0;
  int layouts = 0;
  /// Plain halving named a culprit, with one boot a commit. Only in straight histories.
  int halving_right = 0;

  [[nodiscard]] double mean(int sum) const { return static_cast<double>(sum) / trials; }
  [[nodiscard]] double percent(int count) const { return 100 * mean(count); }
};

/// Plays the product's search, with at most 1,000 boots. Trial n always has the same seed.
WorldScore score_in(const World& world, int trials);

}  // namespace bootsift::simulated
