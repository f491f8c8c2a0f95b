#pragma once

#include <cmath>
#include <random>

#include "core/search/matrix.hpp"
#include "core/stats/comparison.hpp"

namespace bootsift {

/// A matrix played by the product's own scheduler, with Gaussian noise on the log scale.
struct SimulatedMatrix {
  /// By config and benchmark: the log of the true value.
  std::vector<std::vector<double>> truth;
  double boot_noise = 0.01;
  double sample_noise = 0.01;
  MeasureSettings measure;
  /// The chance that a benchmark is 10% slow throughout a boot.
  double slow_share = 0;
  /// Each config is a build of its own, whose luck the verdicts allow for.
  bool has_builds = false;

  Evidence evidence;
  Goal goal;
  int boots = 0;

  void play(unsigned seed) {
    Strings names;
    for (std::size_t i = 0; i < truth.at(0).size(); ++i) {
      names.push_back("b" + std::to_string(i));
      evidence.results.metrics.push_back({.benchmark = names.back(), .better = Better::lower});
    }
    evidence.progress.assign(truth.size(), {std::vector<Attempts>(names.size())});
    evidence.results.configs.resize(truth.size());
    for (std::size_t config = 0; has_builds && config < truth.size(); ++config) {
      evidence.results.configs[config].build = std::to_string(config);
    }
    goal = make_goal(measure, names);
    carry_on(seed);
  }

  void carry_on(unsigned seed) {
    std::mt19937_64 random(seed);
    std::normal_distribution<double> noise;
    for (Choice choice; (choice = choose_in_matrix(evidence, goal), std::holds_alternative<Trial>(choice));) {
      const Trial& trial = std::get<Trial>(choice);
      ++boots;
      for (const std::size_t benchmark : trial.benchmarks) {
        const bool is_slow = slow_share > 0 && std::bernoulli_distribution(slow_share)(random);
        const double level =
            truth[trial.config][benchmark] + boot_noise * noise(random) + (is_slow ? std::log(1.1) : 0);
        BootSamples& boot =
            evidence.results.configs[trial.config].samples[benchmark].emplace_back(BootSamples{boots});
        while (boot.values.size() < 3) {
          boot.values.push_back(std::exp(level + sample_noise * noise(random)));
        }
        ++evidence.progress[trial.config].benchmarks[benchmark].boots;
        ++evidence.progress[trial.config].benchmarks[benchmark].fruitful;
      }
    }
  }

  [[nodiscard]] int boots_of(std::size_t config, std::size_t benchmark) const {
    return evidence.progress.at(config).benchmarks.at(benchmark).boots;
  }

  [[nodiscard]] std::vector<Comparison> against_baseline(std::size_t config) const {
    return compare_pairs(evidence.results, choose_pairs(evidence.results).pairs, goal.design)
        .at(config - 1)
        .metrics;
  }
};

}  // namespace bootsift
