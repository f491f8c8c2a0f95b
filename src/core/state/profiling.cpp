#include "core/state/profiling.hpp"

#include <fmt/format.h>

namespace bootsift {

std::vector<ProfileSubject> profile_subjects(const State& state) {
  if (state.spec.profiled.empty()) {
    return {};
  }
  if (const auto& spec = state.spec.bisect) {
    const Bisection bisection(*spec, state.evidence, state.spec.measure.margin_percent);
    return subjects_in_bisection(*spec, state.evidence, bisection.answer());
  }
  return subjects_in_matrix(state.evidence, state.goal, state.spec.profiled);
}

std::vector<Trial> profile_trials(const State& state) {
  // One lost boot may be a power cut.
  constexpr int most_armings = 2;
  const Profiling& so_far = state.profiling;
  const auto has_failed = [&](ConfigId config, std::size_t benchmark) {
    if (const auto ended = so_far.ended.find({config, benchmark}); ended != so_far.ended.end()) {
      return !ended->second.failure.empty();
    }
    return state.evidence.progress.at(config).retired || lacks_kernel(state.evidence.configs.at(config)) ||
           (so_far.armings.contains(config) && so_far.armings.at(config) >= most_armings);
  };
  std::vector<Trial> trials;
  for (const auto& [pair, benchmark, metric] : profile_subjects(state)) {
    if (has_failed(pair.reference, benchmark) || has_failed(pair.config, benchmark)) {
      continue;
    }
    for (const ConfigId config : {pair.reference, pair.config}) {
      if (so_far.ended.contains({config, benchmark})) {
        continue;
      }
      auto trial = std::ranges::find(trials, config, &Trial::config);
      if (trial == trials.end()) {
        trial = trials.insert(trial, {.config = config, .purpose = Purpose::profile});
      }
      add_once(trial->benchmarks, benchmark);
    }
  }
  return trials;
}

int most_profile_trials(const RunSpec& spec) {
  if (spec.profiled.empty() || spec.configs.size() < 2) {
    return 0;
  }
  return static_cast<int>(std::min(spec.configs.size(), 2 * most_profile_subjects));
}

void apply_profile_end(State& state, const event::ProfileEnded& ended) {
  state.profiling.ended[{ended.config, ended.benchmark}] = ended;
  if (!ended.failure.empty() && state.spec.measure.profile.value_or(false)) {
    state.failures.push_back(fmt::format("the profile of {} under {}: {}",
                                         state.spec.benchmarks.at(ended.benchmark),
                                         state.evidence.configs.at(ended.config).name, ended.failure));
  }
}

void abandon_profiles(State& state, const std::string& reason) {
  const Trial trial = std::exchange(state.boot.trial, std::nullopt).value().trial;
  for (const std::size_t benchmark : trial.benchmarks) {
    if (!state.profiling.ended.contains({trial.config, benchmark})) {
      apply_profile_end(state, {trial.config, benchmark, reason});
    }
  }
}

}  // namespace bootsift
