#include "report/status.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"

namespace bootsift {
namespace {

std::optional<RunStatus> current_status(const Machine& machine) {
  const auto store = Store::open(machine);
  if (!store || store->runs().empty()) {
    return std::nullopt;
  }
  const auto queue = store->queue();
  const State state = store->load(queue.empty() ? store->runs().back() : queue.front());
  RunStatus status = run_status(state, {queue.begin() + (queue.empty() ? 0 : 1), queue.end()});
  if (const auto& build = state.boot.open_build) {
    const std::string log = read_fact(build_log(store->directory(state.id), build->config)).value_or("");
    status.activity +=
        fmt::format(", for {}; line {} of its log: {}", format_duration(wall_clock() - state.latest),
                    std::ranges::count(log, '\n') + 1, trim(last_lines(log, 1)));
  }
  return status;
}

Exit show_status(const Invocation& call) {
  const auto status = current_status(call.machine);
  print(call.has("json") ? status_json(status) : status ? status_text(*status) : "no runs yet\n");
  return Exit::done;
}

}  // namespace

CommandSpec status_command() {
  return {"status", "", "show progress and the time left", {{"json", "", "print JSON"}}, show_status};
}

}  // namespace bootsift
