#pragma once

#include "core/state/progress.hpp"

namespace bootsift {

/// What `status` shows of a run.
struct RunStatus {
  Progress progress;
  /// The runs that wait behind it.
  std::vector<int> waiting;
  /// The rest is empty for a user who may not read the run.
  std::string name;
  std::string activity;
  Strings failures;
  bool is_building = false;
};

RunStatus run_status(const State& state, std::vector<int> waiting);
/// For a user who may not read the run.
RunStatus run_status(const Progress& progress, std::vector<int> waiting);
std::string status_text(const RunStatus& status);
/// One line with a bar, cut off after `width` bytes.
std::string progress_line(const RunStatus& status, std::size_t width);
/// With no run, `state` is null.
std::string status_json(const std::optional<RunStatus>& status);

/// A line of progress for the console, if the event deserves one.
std::optional<std::string> narration(const State& state, const Event& event);

/// What a login shows, to anyone.
std::string login_notice(const State& state);

}  // namespace bootsift
