#include "report/progress/from_run.hpp"

#include <fmt/format.h>

#include "core/search/matrix.hpp"
#include "core/state/profiling.hpp"
#include "core/state/step.hpp"
#include "report/progress/bisect_from_run.hpp"

namespace bootsift {
namespace {

std::string why_not_profiled(const State& state, ConfigId config, std::size_t benchmark) {
  const Profiling& profiling = state.profiling;
  const std::string& name = state.evidence.configs.at(config).name;
  if (const auto ended = profiling.ended.find({config, benchmark}); ended != profiling.ended.end()) {
    return ended->second.failure.empty() ? "" : fmt::format("under {}, {}", name, ended->second.failure);
  }
  return profiling.armings.contains(config) ? fmt::format("the boot of {} for it came to no end", name) : "";
}

/// A run that is still going lists only those that it has made.
std::vector<ProfileDifference> profile_differences(const State& state) {
  const auto& ended = state.profiling.ended;
  std::vector<ProfileDifference> differences;
  if (ended.empty() && (!state.conclusion || state.conclusion->phase != Phase::done)) {
    return differences;
  }
  for (const auto& [pair, benchmark, index] : profile_subjects(state)) {
    const Metric& metric = state.evidence.results.metrics.at(index);
    ProfileDifference difference{.benchmark = metric.benchmark,
                                 .metric = metric.name,
                                 .reference = {state.evidence.configs.at(pair.reference).name},
                                 .config = {state.evidence.configs.at(pair.config).name},
                                 .problem = why_not_profiled(state, pair.reference, benchmark)};
    if (difference.problem.empty()) {
      difference.problem = why_not_profiled(state, pair.config, benchmark);
    }
    const auto reference = ended.find({pair.reference, benchmark});
    const auto config = ended.find({pair.config, benchmark});
    if (difference.problem.empty() && reference != ended.end() && config != ended.end()) {
      compare_profiles(difference, metric, reference->second.profiles, config->second.profiles,
                       config->second.touched);
    } else if (!state.conclusion) {
      continue;
    } else if (difference.problem.empty()) {
      difference.problem = "the run had no time or boot left for it";
    }
    differences.push_back(difference);
  }
  return differences;
}

}  // namespace

ReportInput report_input(const State& state) {
  ReportInput input{.name = state.spec.name,
                    .run = state.id,
                    .state = state.phase,
                    .reason = state.conclusion ? state.conclusion->reason : state.pause_reason,
                    .method = state.spec.method,
                    .boots = state.reboots,
                    .started = state.started,
                    .ended = state.closed ? std::optional(state.latest) : std::nullopt,
                    .results = state.evidence.results,
                    .warnings = state.warnings,
                    .design = state.spec.bisect ? Design{.margin_percent = state.spec.measure.margin_percent}
                                                : state.goal.design};
  input.profiles = profile_differences(state);
  if (state.spec.bisect) {
    input.bisect = summarise_bisection(state);
    for (const auto& point : input.bisect->points) {
      if (auto& config = input.results.configs.at(point.config);
          config.status == ConfigStatus::pending && state.closed) {
        config.status = ConfigStatus::skipped;
      }
    }
    return input;
  }
  for (std::size_t benchmark = 0; benchmark < state.spec.benchmarks.size(); ++benchmark) {
    if (is_dropped(state.evidence, benchmark)) {
      input.warnings.push_back(
          fmt::format("{} failed under every config, and was dropped", state.spec.benchmarks[benchmark]));
    }
  }
  if (state.closed && state.phase == Phase::done && !has_met_goal(state)) {
    input.warnings.push_back(
        fmt::format("the run had fewer boots than it needs. `sudo bootsift continue {}` adds more, and takes "
                    "a new --deadline.",
                    state.id));
  }
  for (auto& config : input.results.configs) {
    if (state.conclusion && config.status == ConfigStatus::pending) {
      config.status = ConfigStatus::skipped;
      config.problem =
          config.failures.empty() ? "the run ended before its turn" : "no benchmark gave a sample";
    }
  }
  return input;
}

}  // namespace bootsift
