#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

Exit list_runs(const Invocation& call) {
  const auto store = Store::open(call.machine);
  if (!store) {
    say("no runs yet");
    return Exit::done;
  }
  Exit exit = Exit::done;
  std::vector<Strings> rows{{"RUN", "NAME", "STATE", "BOOTS", "STARTED"}};
  for (const int run : store->runs()) {
    try {
      const State state = store->load(run);
      rows.push_back({std::to_string(run), state.spec.name, std::string(phase_name(state.phase)),
                      std::to_string(state.reboots), state.started ? format_time(*state.started) : ""});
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
