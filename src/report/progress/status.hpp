#pragma once

#include "core/state/progress.hpp"

namespace bootsift {

/// A run of the same night, which has ended.
struct EarlierRun {
  Progress progress;
  /// Empty for a user who may not read it.
  std::string name;
  Strings answer;
};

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
  /// Once it has ended: the lines that open its report.
  Strings answer;
  std::vector<EarlierRun> earlier;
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
std::string login_notice(const State& state, const std::vector<Progress>& earlier);

/// The first lines of a run's report, with any failure. None unless it is done.
Strings brief_answer(const State& state);

}  // namespace bootsift
