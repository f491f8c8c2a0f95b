#include "core/state/arrival.hpp"

#include <fmt/format.h>

#include "core/state/bookkeeping.hpp"
#include "core/state/builds.hpp"
#include "core/state/observations.hpp"

namespace bootsift {
namespace {

/// One power cut looks just like a crash, so nothing is blamed before it has happened twice running.
constexpr int tries = 2;
/// A trial that dies with no benchmark open is tried for longer, but must not use up the night.
constexpr int idle_tries = 4;

void one_shot_is_stuck(State& state, const std::string& marker) {
  const bool tried_for_home = std::exchange(state.one_shot_stuck, true);
  conclude(state, {.phase = Phase::failed,
                   .reason = fmt::format(
                       "the one-shot is stuck: the machine booted trial {} again. {}Check that the "
                       "boot loader can clear its one-shot, and what its default entry is.",
                       marker, tried_for_home ? "Disarming did not help, so it is not home. " : ""),
                   .go_home = !tried_for_home});
}

void benchmark_died(State& state, ConfigId config, std::size_t benchmark) {
  Attempts& attempts = state.evidence.progress.at(config).benchmarks.at(benchmark);
  if (++attempts.crashes < tries) {
    add_once(state.warnings,
             fmt::format("the machine went down while {} ran under {}: a crash or a power cut",
                         state.spec.benchmarks.at(benchmark), state.evidence.configs.at(config).name));
    return;
  }
  attempts.given_up = true;
  note_benchmark_failure(state, config, benchmark, "the machine crashed while it ran, twice in a row");
  attempts.crashes = 0;
  observe_hang(state, config, "the machine crashed while " + state.spec.benchmarks.at(benchmark) + " ran");
}

void trial_ended_early(State& state, const CurrentBoot& lost) {
  const ConfigId config = lost.trial->trial.config;
  if (lost.open_benchmark) {
    benchmark_died(state, config, *lost.open_benchmark);
    return;
  }
  // Whoever judges a kernel by hand may reboot it as often as they like.
  if (lost.ended_benchmarks.empty() && !is_judged_by_hand(state) &&
      ++state.setbacks.at(config).died_idle >= idle_tries) {
    retire_config(
        state, config, ConfigStatus::failed_to_boot,
        fmt::format("it booted, but went down before any benchmark, {} times in a row", idle_tries));
  }
}

void trial_never_arrived(State& state, ConfigId config) {
  // The search learns how often good and bad kernels fail, and so allows for a power cut by itself.
  if (state.spec.bisect && state.spec.bisect->settings.signal == Signal::boot) {
    observe_boot(state, config, false);
    return;
  }
  if (int& losses = state.setbacks.at(config).never_arrived; ++losses >= tries) {
    losses = 0;
    retire_config(state, config, ConfigStatus::failed_to_boot,
                  "twice in a row it did not boot, and the machine came home instead");
  }
}

void trial_arrived(State& state, const event::Arming& arming) {
  state.boot.trial = arming;
  if (std::exchange(state.setbacks.at(arming.trial.config).never_arrived, 0) > 0) {
    add_once(state.warnings, fmt::format("a boot of {} did not arrive, and was tried again",
                                         state.evidence.configs.at(arming.trial.config).name));
  }
}

void notice_changed_home(State& state) {
  const Home& home = state.spec.home;
  if (const Words line = owners_words(state.boot.line);
      state.boot.release != home.release || line != home.line) {
    add_once(state.warnings,
             fmt::format("the machine's default is now {} with '{}'; the run began under {} with '{}'. "
                         "Trials kept to the line that it began with",
                         state.boot.release, format_words(line), home.release, format_words(home.line)));
  }
}

}  // namespace

void apply_arrival(State& state, const event::Arrived& arrival) {
  const bool starting = std::exchange(state.is_starting, false);
  if (state.phase == Phase::queued) {
    state.phase = Phase::running;
  }
  if (arrival.boot_id == state.boot.id) {
    return;
  }
  const CurrentBoot previous = std::exchange(state.boot, {arrival.boot_id, arrival.release, arrival.line});
  const auto pending = std::exchange(state.pending, std::nullopt);
  if (starting) {
    return;
  }
  ++state.reboots;
  if (previous.reboot_requests > 0) {
    state.timing.reboot.add(state.latest - state.timing.since);
  }
  if (const auto marker = last_value(arrival.line, marker_name)) {
    if (pending && pending->arming.marker == *marker) {
      trial_arrived(state, pending->arming);
    } else {
      one_shot_is_stuck(state, *marker);
    }
    return;
  }
  notice_changed_home(state);
  const bool lost_profile_trial = pending && pending->arming.trial.purpose == Purpose::profile;
  if (previous.open_build) {
    note_cut_build(state, *previous.open_build);
  } else if (previous.is_profiling() || (lost_profile_trial && !arrival.still_armed)) {
    return;  // It is armed again if it has work left, and is blamed for nothing.
  } else if (previous.trial) {
    if (previous.reboot_requests > 0) {
      return;  // It came home on purpose, to build or to arm.
    }
    trial_ended_early(state, previous);
    state.lost_trial = previous.trial;
  } else if (pending && arrival.still_armed && state.spec.method == Method::grub_default) {
    // A second try would need the person a second time.
    retire_config(state, pending->arming.trial.config, ConfigStatus::failed_to_boot,
                  "it was the default, but the machine came back through another entry");
    state.lost_trial = pending->arming;
  } else if (pending && pending->is_armed && arrival.still_armed) {
    conclude(
        state,
        {Phase::failed,
         fmt::format("the boot loader ignored the one-shot: it is still armed, and the machine booted its "
                     "default. Check that '{}' is what boots this machine, that it can write to its disk, "
                     "and that a reboot does not use kexec.",
                     spelling(state.spec.method))});
  } else if (pending && pending->is_armed) {
    trial_never_arrived(state, pending->arming.trial.config);
    state.lost_trial = pending->arming;
  }
}

}  // namespace bootsift
