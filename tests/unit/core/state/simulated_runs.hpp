#pragma once

#include "simulated_machine.hpp"

// The runs that a SimulatedMachine is given, as `start` would queue them.
namespace bootsift {

inline RunSpec run_of(const Strings& benchmarks, int max_reboots) {
  return {.home = {SimulatedMachine::installed_release, {"ro"}},
          .recipe = {.inherited = {"ro"}},
          .benchmarks = benchmarks,
          .max_reboots = max_reboots};
}

inline RunSpec matrix_of(const Words& flags, int max_reboots) {
  RunSpec spec = run_of({"steady", "fragile"}, max_reboots);
  spec.measure.boots = 2;
  for (const auto& flag : flags) {
    spec.configs.push_back({.name = flag, .kernel = {SimulatedMachine::installed_release}, .flags = {flag}});
  }
  return spec;
}

/// A bisection, with the truth that it is to find.
struct Hunt {
  RunSpec spec;
  Planted planted;
  /// Its label among the candidates.
  std::string culprit;
};

inline RunSpec bisection_of(Over over, const Candidates& candidates, Config good, Config bad) {
  RunSpec spec = run_of({"steady"}, 200);
  spec.bisect = BisectSpec{{.over = over, .signal = Signal::metric, .metric = "time"}, candidates};
  good.role = Role::good_end;
  bad.role = Role::bad_end;
  bad.point = bad_end(*spec.bisect);
  spec.configs = {good, bad};
  return spec;
}

/// As long as the short id that names a config.
inline std::string commit_id(std::uint32_t index) { return fmt::format("commit-{:05}", index); }

/// A straight history, slow from the culprit on.
inline Hunt commit_hunt(std::uint32_t commits, std::uint32_t culprit) {
  Candidates candidates;
  Planted planted;
  for (std::uint32_t index = 0; index < commits; ++index) {
    candidates.labels.push_back(commit_id(index));
    candidates.parents.push_back(index == 0 ? Point{} : Point{index - 1});
    if (index >= culprit) {
      planted.slow.insert(commit_id(index));
    }
  }
  return {bisection_of(Over::commits, candidates, {.name = "good", .build = BuildSpec{.commit = "base"}},
                       {.name = "bad", .build = BuildSpec{.commit = candidates.labels.back()}}),
          planted, commit_id(culprit)};
}

/// The bad end has all these flags, and the good end none.
inline Hunt flag_hunt(const Words& flags, const std::string& culprit) {
  const Kernel kernel{SimulatedMachine::installed_release};
  return {bisection_of(Over::flags, flag_candidates({}, flags), {.name = "good", .kernel = kernel},
                       {.name = "bad", .kernel = kernel, .flags = flags}),
          {.slow = {culprit}},
          culprit};
}

}  // namespace bootsift
