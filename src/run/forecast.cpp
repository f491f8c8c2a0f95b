#include "run/forecast.hpp"

namespace bootsift {

Duration time_to_commit_to(const State& state, const Trial& trial) {
  const Timing& timing = state.timing;
  Duration total = 2 * timing.reboot.mean().value_or(0s) + timing.settling.mean().value_or(0s);
  for (const auto& [benchmark, pace] : timing.benchmarks) {
    total += pace.mean().value_or(0s);
  }
  return total +
         (needs_build(state.evidence.configs.at(trial.config)) ? timing.build.mean().value_or(0s) : 0s);
}

Duration time_available(const State& state, Timestamp now) {
  return state.deadline ? *state.deadline - now - state.timing.reboot.mean().value_or(0s) : 24h * 366;
}

}  // namespace bootsift
