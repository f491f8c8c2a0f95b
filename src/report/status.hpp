#pragma once

#include "run/state.hpp"

namespace bootsift {

/// What `status` shows of a run.
struct RunStatus {
  int run = 0;
  std::string name;
  std::string state;
  std::string activity;
  int boots = 0;
  /// Reboots made and still needed, if nothing goes wrong.
  int boots_expected = 0;
  std::optional<Duration> time_left;
  std::optional<Timestamp> deadline;
  bool fits = true;
  /// The runs that wait behind it.
  std::vector<int> waiting;
  Strings failures;
  bool is_building = false;
  /// Nothing more will happen until someone says so.
  bool is_at_rest = false;
};

RunStatus run_status(const State& state, std::vector<int> waiting);
std::string status_text(const RunStatus& status);
/// One line with a bar, cut off after `width` bytes.
std::string progress_line(const RunStatus& status, std::size_t width);
/// With no run, `state` is null.
std::string status_json(const std::optional<RunStatus>& status);

/// A line of progress for the console, if the event deserves one.
std::optional<std::string> narration(const State& state, const Event& event);

/// What a login shows.
std::string login_notice(const State& state);

}  // namespace bootsift
