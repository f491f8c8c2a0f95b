#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// How far a run has come. This is all that other users learn of it, so it holds no word from the plan.
struct Progress {
  int run = 0;
  Phase phase = Phase::queued;
  bool is_closed = false;
  int boots = 0;
  /// Reboots made and still needed, if nothing goes wrong.
  int boots_expected = 0;
  std::optional<Duration> time_left;
  std::optional<Timestamp> started;
  std::optional<Timestamp> deadline;
  bool fits = true;
  bool awaits_mark = false;
  std::optional<Timestamp> queued;
  std::optional<Timestamp> ended;

  /// Nothing more will happen until someone says so.
  [[nodiscard]] bool is_at_rest() const { return is_closed || phase == Phase::paused || awaits_mark; }
};

Progress progress_of(const State& state);

/// Whether the event changes a run's progress enough to publish it anew.
bool is_milestone(const Event& event);

}  // namespace bootsift
