#include "core/state/progress.hpp"

#include "core/state/forecast.hpp"
#include "core/state/step.hpp"

namespace bootsift {

Progress progress_of(const State& state) {
  Progress progress{.run = state.id,
                    .phase = state.phase,
                    .is_closed = state.closed,
                    .boots = state.reboots,
                    .boots_expected = state.reboots,
                    .started = state.started,
                    .queued = state.queued};
  if (state.closed) {
    progress.ended = state.latest;
    return progress;
  }
  const int trials = trials_left(state);
  progress.boots_expected += trials + 1;
  progress.time_left = time_for_trials(state, trials);
  progress.deadline = state.deadline;
  progress.awaits_mark = awaiting_mark(state) != nullptr;
  const Timestamp from = std::max(state.latest, state.spec.not_before.value_or(state.latest));
  progress.fits = !state.deadline || state.conclusion || from + *progress.time_left <= *state.deadline;
  return progress;
}

bool is_milestone(const Event& event) {
  return std::holds_alternative<event::Arrived>(event) || std::holds_alternative<event::Paused>(event) ||
         std::holds_alternative<event::Concluded>(event) || std::holds_alternative<event::Closed>(event) ||
         std::holds_alternative<event::Verified>(event) || std::holds_alternative<event::Marked>(event);
}

}  // namespace bootsift
