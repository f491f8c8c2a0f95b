#include "core/state/step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/search/matrix.hpp"
#include "core/state/builds.hpp"
#include "core/state/forecast.hpp"
#include "core/state/profiling.hpp"

namespace bootsift {
namespace {

Step reboot_or_give_up(const State& state, const Step& reboot) {
  constexpr int repeats = 3;
  if (state.boot.reboot_requests <= repeats) {
    return reboot;
  }
  return step::Record{event::Concluded{
      .phase = Phase::failed,
      .reason =
          fmt::format("the machine did not reboot, though asked {} times. Try the reboot command by hand.",
                      state.boot.reboot_requests),
      .go_home = false}};
}

std::optional<Step> profiling_step(const State& state) {
  constexpr int most_tries = 2;
  const Trial& trial = state.boot.trial.value().trial;
  for (const std::size_t benchmark : trial.benchmarks) {
    const Profiling::Side side{trial.config, benchmark};
    if (state.profiling.ended.contains(side)) {
      continue;
    }
    if (state.profiling.tries.contains(side) && state.profiling.tries.at(side) >= most_tries) {
      return step::Record{event::ProfileEnded{trial.config, benchmark, "it was cut off twice"}};
    }
    return step::RecordProfile{benchmark};
  }
  return std::nullopt;
}

std::optional<Step> measuring_step(const State& state) {
  constexpr int most_restarts = 3;
  const CurrentBoot& boot = state.boot;
  if (!boot.trial) {
    return std::nullopt;
  }
  if (!boot.verified) {
    return step::Verify{};
  }
  if (!boot.readied && !boot.trial->trial.benchmarks.empty()) {
    return step::Ready{};
  }
  if (boot.is_profiling()) {
    return profiling_step(state);
  }
  if (boot.open_benchmark && boot.restarts >= most_restarts) {
    return step::Record{
        event::BenchmarkEnded{"bootsift was killed each time that it ran; was memory short?"}};
  }
  for (const std::size_t benchmark : boot.trial->trial.benchmarks) {
    if (!boot.ended_benchmarks.contains(benchmark)) {
      return step::Measure{benchmark};
    }
  }
  return std::nullopt;
}

/// A matrix builds all its kernels before its first trial, at home. A kconfig bisection builds both ends
/// first, since only then is it known how they differ.
bool builds_before_trials(const State& state) {
  const auto& bisect = state.spec.bisect;
  return !bisect || (bisect->settings.over == Over::kconfig && state.evidence.observations.empty());
}

Choice next_choice(const State& state) {
  if (builds_before_trials(state)) {
    for (const Config& config : state.evidence.configs) {
      if (lacks_kernel(config) && !state.evidence.progress.at(config.id).retired) {
        return Trial{config.id};
      }
    }
  }
  if (state.spec.bisect) {
    return Bisection(*state.spec.bisect, state.evidence, state.spec.measure.margin_percent).choose();
  }
  return choose_in_matrix(state.evidence, state.goal);
}

/// A run that ends in good order has failed all the same if it measured nothing, unless its answer needed no
/// boot.
event::Concluded planned_end(const State& state, const std::string& reason) {
  const auto has_boots = [](const ConfigResult& config) { return config.boots > 0; };
  if (std::ranges::any_of(state.evidence.results.configs, has_boots) || is_judged_by_hand(state) ||
      has_one_kernel_at_both_ends(state)) {
    return {Phase::done, reason};
  }
  return {Phase::failed, reason.empty() ? "nothing was measured." : "nothing was measured: " + reason};
}

event::Concluded out_of_time(const State& state) {
  return planned_end(
      state, fmt::format("it stopped to be home by its deadline, {}.", format_time(state.deadline.value())));
}

/// One for a trial, and one to come home.
bool has_reboots_left(const State& state) {
  return state.reboots - state.reboots_before_cap + 2 <= state.spec.max_reboots;
}

/// Why there is no room for this trial and the boot home, if there is none.
std::optional<event::Concluded> limit_reached(const State& state, const Trial& trial, Timestamp now) {
  if (!has_reboots_left(state)) {
    const std::string reason =
        fmt::format("it reached its cap of {} reboots. `bootsift continue` allows as many again.",
                    state.spec.max_reboots);
    return state.spec.bisect ? planned_end(state, reason) : event::Concluded{Phase::failed, reason};
  }
  if (state.deadline && now + time_to_commit_to(state, trial) > *state.deadline) {
    return out_of_time(state);
  }
  return std::nullopt;
}

/// Nothing when it is time for the next try.
std::optional<Step> outage_step(const State& state, Timestamp now) {
  // The trial's kernel may be what has no network, so it is not given the whole of the patience.
  constexpr Duration patience_in_trial = 2min;
  const Outage& outage = state.outage.value();
  const Duration patience = state.spec.build_patience;
  const Duration away = outage.last_try - outage.since;
  if (state.boot.is_marked() && away >= std::min(patience, patience_in_trial)) {
    return reboot_or_give_up(state, step::VisitHome{});
  }
  if (outage.was_tried_at_home && away >= patience) {
    return step::Record{
        event::Paused{fmt::format("the builder has been away for {}, and no kernel is blamed: {}",
                                  format_duration(away), outage.reason),
                      true}};
  }
  const Timestamp next_try = outage.last_try + std::clamp<Duration>(away / 4, 1s, 1min);
  // A clock that was set back must not hold up the next try.
  if (outage.last_try <= now && now < next_try) {
    return step::Wait{next_try};
  }
  return std::nullopt;
}

Step build_step(const State& state, ConfigId config, Timestamp now) {
  if (state.outage) {
    if (const auto step = outage_step(state, now)) {
      return *step;
    }
  }
  const auto record = state.builds.find(config);
  const bool failed_before = record != state.builds.end() && record->second.failures > 0;
  // The kernel under test may itself be what broke the build.
  if (failed_before && state.boot.is_marked()) {
    return reboot_or_give_up(state, step::VisitHome{});
  }
  return step::Build{{config, failed_before}};
}

bool is_hand_judged_boot(const State& state) {
  return is_judged_by_hand(state) && state.boot.trial && state.boot.verified;
}

bool is_waiting_for_mark_of(const State& state, const Trial& wanted) {
  return is_hand_judged_boot(state) && state.boot.trial->trial.config == wanted.config;
}

/// Nothing unless there are profiles to make, and room for them.
std::optional<Step> arm_for_profile(const State& state, Timestamp now) {
  std::vector<Trial> trials = profile_trials(state);
  // The largest change comes first, and is of no use with one side.
  trials.resize(std::min<std::size_t>(trials.size(), state.profiling.ended.empty() ? 2 : 1));
  if (trials.empty() || !has_reboots_left(state) ||
      time_for_profiles(state, trials) > time_available(state, now)) {
    return std::nullopt;
  }
  return step::Arm{{trials.front(), next_marker(state)}};
}

/// Whether the rest of a matrix must give way, so that what it has shown can be profiled by the deadline.
bool would_crowd_out_profiles(const State& state, const Trial& trial, Timestamp now) {
  if (!state.deadline || state.spec.bisect ||
      std::ssize(state.profiling.armings) >= most_profile_trials(state.spec)) {
    return false;
  }
  return now + time_to_commit_to(state, trial) + time_for_profiles(state, profile_trials(state)) >
         *state.deadline;
}

Step search_step(const State& state, Timestamp now) {
  const Choice choice = next_choice(state);
  if (const auto* const config = std::get_if<Config>(&choice)) {
    return step::Record{event::ConfigAdded{*config}};
  }
  const auto* const trial = std::get_if<Trial>(&choice);
  if (trial == nullptr) {
    return arm_for_profile(state, now).value_or(step::Record{planned_end(state, "")});
  }
  if (would_crowd_out_profiles(state, *trial, now)) {
    if (const auto profile = arm_for_profile(state, now)) {
      return *profile;
    }
  }
  if (is_waiting_for_mark_of(state, *trial)) {
    return step::Rest{};
  }
  if (const auto limit = limit_reached(state, *trial, now)) {
    return step::Record{*limit};
  }
  if (needs_build(state.evidence.configs.at(trial->config))) {
    return build_step(state, trial->config, now);
  }
  return step::Arm{{*trial, next_marker(state)}};
}

}  // namespace

Step next_step(const State& state, const Now& now) {
  if (state.closed) {
    return step::Rest{};
  }
  if (state.conclusion && !state.conclusion->go_home) {
    return step::Close{};
  }
  if (state.phase == Phase::paused) {
    return step::Halt{};
  }
  if (now.switched_off && now.boot_id != state.boot.id) {
    return step::Record{event::Paused{fmt::format("the machine was booted with {}", off_switch)}};
  }
  if (!state.started && !state.conclusion && now.time < state.spec.not_before) {
    return step::Wait{*state.spec.not_before};
  }
  if (state.is_starting || now.boot_id != state.boot.id) {
    return step::Arrive{};
  }
  if (state.lost_trial) {
    return step::KeepLastWords{};
  }
  if (state.conclusion) {
    return state.boot.is_marked() ? reboot_or_give_up(state, step::GoHome{}) : step::Close{};
  }
  if (state.pending && state.pending->is_armed) {
    return reboot_or_give_up(state, step::Reboot{});
  }
  if (auto step = measuring_step(state)) {
    return time_available(state, now.time) > 0s ? *step : step::Record{out_of_time(state)};
  }
  const Step next = search_step(state, now.time);
  return now.must_arm_at_home && std::holds_alternative<step::Arm>(next)
             ? reboot_or_give_up(state, step::VisitHome{})
             : next;
}

std::string trial_mismatch(const State& state) {
  const event::Arming& arming = state.boot.trial.value();
  const std::string& release = state.evidence.configs.at(arming.trial.config).kernel.release;
  if (!release.empty() && release != state.boot.release) {
    return fmt::format("kernel {} booted instead of {}", state.boot.release, release);
  }
  return line_difference(armed_line(state, arming), state.boot.line, state.spec.recipe.varied).value_or("");
}

int trials_left(const State& state) {
  if (state.conclusion) {
    return 0;
  }
  if (state.last_trial.purpose == Purpose::profile) {
    const auto profiles = profile_trials(state);
    const auto is_this_boot = [&](const Trial& trial) {
      return state.boot.trial && state.boot.trial->trial.config == trial.config;
    };
    return static_cast<int>(std::ssize(profiles) - std::ranges::count_if(profiles, is_this_boot));
  }
  if (state.spec.bisect) {
    return std::max(1, usual_bisection_trials(*state.spec.bisect) - state.armings);
  }
  const CurrentBoot& boot = state.boot;
  const auto is_counted = [&](std::size_t benchmark) {
    return boot.samples.contains(benchmark) || boot.ended_benchmarks.contains(benchmark);
  };
  const bool under_way = boot.trial && !std::ranges::all_of(boot.trial->trial.benchmarks, is_counted);
  return std::max(0, matrix_trials_left(state.evidence, state.goal) - (under_way ? 1 : 0));
}

std::optional<std::string> why_not_continue(const State& state) {
  if (state.phase == Phase::aborted) {
    return "it was aborted. Start its plan again.";
  }
  if (state.phase == Phase::done && state.spec.bisect && has_met_goal(state)) {
    return "it has nothing left to do.";
  }
  return std::nullopt;
}

const Config* awaiting_mark(const State& state) {
  if (state.phase != Phase::running || !is_hand_judged_boot(state)) {
    return nullptr;
  }
  const Choice choice = next_choice(state);
  const auto* const trial = std::get_if<Trial>(&choice);
  return trial != nullptr && is_waiting_for_mark_of(state, *trial) ? &state.evidence.configs.at(trial->config)
                                                                   : nullptr;
}

bool has_met_goal(const State& state) { return std::holds_alternative<SearchOver>(next_choice(state)); }

}  // namespace bootsift
