#include "report/progress/status.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "machine/system/signals.hpp"
#include "run/store/run_reader.hpp"

namespace bootsift {
namespace {

std::optional<RunStatus> latest_status(const Machine& machine, const RunReader& reader) {
  if (reader.runs().empty()) {
    return std::nullopt;
  }
  std::vector<int> waiting = reader.queue();
  const int run = waiting.empty() ? reader.runs().back() : waiting.front();
  std::erase(waiting, run);
  if (!reader.may_read(run)) {
    return run_status(published_progress(machine, run), waiting);
  }
  const State state = reader.load(run);
  RunStatus status = run_status(state, waiting);
  status.answer = brief_answer(state);
  if (const auto& build = state.boot.open_build) {
    const std::string log = read_fact(build_log(run_directory(machine, run), build->config)).value_or("");
    status.activity +=
        fmt::format(", for {}; line {} of its log: {}", format_duration(wall_clock() - state.latest),
                    std::ranges::count(log, '\n') + 1, trim(last_lines(log, 1)));
  }
  return status;
}

std::optional<RunStatus> night_status(const Machine& machine) {
  const RunReader reader(machine);
  auto status = latest_status(machine, reader);
  if (!status) {
    return status;
  }
  for (const auto& progress : earlier_runs_of_the_night(machine, status->progress)) {
    EarlierRun& run = status->earlier.emplace_back(EarlierRun{progress});
    if (reader.may_read(progress.run)) {
      const State state = reader.load(progress.run);
      run.name = state.spec.name;
      run.answer =
          state.phase == Phase::failed ? Strings{state.conclusion.value().reason} : brief_answer(state);
    }
  }
  return status;
}

std::string whole_status(const Invocation& call, const std::optional<RunStatus>& status) {
  if (call.has("json")) {
    return status_json(status);
  }
  return status ? status_text(*status) : "no runs yet\n";
}

/// Looks seldom, and folds the events only when there are new ones, so as not to disturb a benchmark.
void follow_status(const Invocation& call) {
  const auto width = call.has("json") ? std::nullopt : terminal_width();
  std::string shown;
  std::optional<RunStatus> status;
  std::string loaded_version;
  while (true) {
    const bool is_building = status && status->is_building;
    const std::string version = RunReader::version(call.machine);
    if (version != loaded_version || is_building) {
      loaded_version = version;
      status = call.has("json") ? night_status(call.machine)
                                : latest_status(call.machine, RunReader(call.machine));
    }
    if (!status) {
      print(whole_status(call, status));
      return;
    }
    const std::string line =
        call.has("json") ? trim(status_json(status)) : progress_line(*status, width.value_or(SIZE_MAX) - 1);
    if (line != shown) {
      shown = line;
      print_raw(width ? "\r\033[K" + line : line + "\n");
    }
    if (status->progress.is_at_rest()) {
      print_raw(width ? "\n" : "");
      return;
    }
    sleep_for(1s);
  }
}

Exit show_status(const Invocation& call) {
  if (call.has("follow")) {
    follow_status(call);
    return Exit::done;
  }
  print(whole_status(call, night_status(call.machine)));
  return Exit::done;
}

}  // namespace

CommandSpec status_command() {
  return {"status",
          "",
          "show progress and the time left",
          {{"json", "", "print JSON"}, {"follow", "", "keep showing it until the run ends or pauses"}},
          show_status};
}

}  // namespace bootsift
