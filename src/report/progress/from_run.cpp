#include "report/progress/from_run.hpp"

#include <fmt/format.h>

#include "core/search/matrix.hpp"
#include "core/state/step.hpp"
#include "report/progress/bisect_from_run.hpp"

namespace bootsift {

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
