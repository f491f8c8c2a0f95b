#include "report/status.hpp"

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
  return queue.empty() ? run_status(store->load(store->runs().back()), {})
                       : run_status(store->load(queue.front()), {queue.begin() + 1, queue.end()});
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
