#include "core/state/forecast.hpp"

#include <numeric>

namespace bootsift {
namespace {

Duration reboot_time(const State& state, Duration if_unknown = 0s) {
  const Expectation& expected = state.spec.expected;
  return expected.grace + state.timing.reboot.mean().value_or(expected.reboot.value_or(if_unknown));
}

Duration benchmark_time(const State& state, std::size_t benchmark) {
  const auto pace = state.timing.benchmarks.find(benchmark);
  if (pace != state.timing.benchmarks.end() && pace->second.mean()) {
    return *pace->second.mean();
  }
  const auto& expected = state.spec.expected.benchmarks;
  return benchmark < expected.size() ? expected[benchmark].value_or(0s) : 0s;
}

Duration measuring_time(const State& state, const std::vector<std::size_t>& benchmarks) {
  Duration total = state.timing.settling.mean().value_or(0s);
  for (const std::size_t benchmark : benchmarks) {
    total += benchmark_time(state, benchmark);
  }
  return total;
}

}  // namespace

Duration time_to_commit_to(const State& state, const Trial& trial) {
  const Duration build =
      lacks_kernel(state.evidence.configs.at(trial.config)) ? state.timing.build.mean().value_or(0s) : 0s;
  const Duration each =
      state.timing.relink.mean().value_or(0s) + reboot_time(state) + measuring_time(state, trial.benchmarks);
  return build + trial.commits_to * each + reboot_time(state);
}

Duration time_available(const State& state, Timestamp now) {
  return state.deadline ? *state.deadline - now - reboot_time(state) : no_time_limit;
}

Timestamp end_of_share(const SharedDeadline& shared, Timestamp now) {
  std::vector<Duration> needs;
  needs.reserve(shared.later_needs.size());
  for (const auto& need : shared.later_needs) {
    needs.push_back(need.value_or(no_time_limit));
  }
  std::ranges::sort(needs);
  Duration left = shared.end - now;
  auto sharers = std::ssize(needs) + 1;
  for (const Duration need : needs) {
    left -= std::min<Duration>(need, left / sharers--);
  }
  return now + left;
}

Duration time_for_profiles(const State& state, const std::vector<Trial>& trials) {
  // perf's start, and its reading of the symbols.
  constexpr Duration perf_time = 10s;
  Duration total{};
  for (const auto& trial : trials) {
    total += reboot_time(state) + 2 * measuring_time(state, trial.benchmarks) +
             perf_time * std::ssize(trial.benchmarks);
  }
  return total;
}

Duration time_for_trials(const State& state, int trials) {
  std::vector<std::size_t> all(state.spec.benchmarks.size());
  std::iota(all.begin(), all.end(), 0);
  // About every other trial of a bisection is of a new kernel.
  const Duration builds = state.spec.bisect ? state.timing.build.mean().value_or(0s) * trials / 2 : 0s;
  return (trials + 1) * reboot_time(state, 1min) +
         trials * (state.timing.relink.mean().value_or(0s) + measuring_time(state, all)) + builds;
}

}  // namespace bootsift
