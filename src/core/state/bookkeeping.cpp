#include "core/state/bookkeeping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/state/observations.hpp"

namespace bootsift {

void add_config(State& state, const Config& config) {
  const ConfigId id = state.evidence.configs.size();
  state.evidence.configs.emplace_back(config).id = id;
  state.evidence.progress.push_back({std::vector<Attempts>(state.spec.benchmarks.size())});
  state.evidence.results.configs.push_back({.name = config.name,
                                            .role = config.role,
                                            .kernel = config.kernel.release,
                                            .flags = format_words(config.flags),
                                            .axes = config.axes,
                                            .sysctls = sysctls_text(config)});
  state.setbacks.emplace_back();
}

void retire_config(State& state, ConfigId config, ConfigStatus status, const std::string& reason) {
  ConfigResult& result = state.evidence.results.configs.at(config);
  state.evidence.progress.at(config).retired = true;
  result.status = result.boots > 0 ? ConfigStatus::measured : status;
  result.problem = reason;
  result.is_broken = result.is_broken || status == ConfigStatus::failed_to_boot;
  observe_untestable(state, config);
  state.failures.push_back(fmt::format("{}: {}", result.name, reason));
}

void note_benchmark_failure(State& state, ConfigId config, std::size_t benchmark, const std::string& reason) {
  ConfigResult& result = state.evidence.results.configs.at(config);
  const std::string& name = state.spec.benchmarks.at(benchmark);
  auto failure = std::ranges::find(result.failures, name, &BenchmarkFailure::benchmark);
  if (failure == result.failures.end()) {
    failure = result.failures.insert(failure, {name});
  }
  failure->reason = reason;
  ++failure->boots;
  state.failures.push_back(fmt::format("{} under {}: {}", name, result.name, reason));
}

void conclude(State& state, const event::Concluded& conclusion) {
  state.conclusion = conclusion;
  state.pending.reset();
  state.boot.trial.reset();
  state.boot.open_benchmark.reset();
  state.boot.open_build.reset();
  // A run is only done once the machine is home, but a failure is news at once.
  state.phase = conclusion.phase == Phase::done ? Phase::running : conclusion.phase;
  if (conclusion.phase == Phase::failed) {
    state.failures.push_back(conclusion.reason);
  }
}

}  // namespace bootsift
