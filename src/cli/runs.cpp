#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"

namespace bootsift {
namespace {

Exit list_runs(const Invocation& call) {
  const RunReader reader(call.machine);
  if (reader.runs().empty()) {
    say("no runs yet");
    return Exit::done;
  }
  Exit exit = Exit::done;
  std::vector<Strings> rows{{"RUN", "NAME", "STATE", "BOOTS", "STARTED"}};
  for (const int run : reader.runs()) {
    try {
      const auto state = reader.may_read(run) ? std::optional(reader.load(run)) : std::nullopt;
      const Progress progress = state ? progress_of(*state) : published_progress(call.machine, run);
      rows.push_back({std::to_string(run), state ? state->spec.name : "(private)", spelling(progress.phase),
                      std::to_string(progress.boots),
                      progress.started ? format_time(*progress.started) : ""});
    } catch (const Error& error) {
      complain(error.what());
      exit = Exit::failed;
    }
  }
  print(columns(rows));
  return exit;
}

}  // namespace

CommandSpec runs_command() { return {"runs", "", "list the runs", {}, list_runs}; }

}  // namespace bootsift
