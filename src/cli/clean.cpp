#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "kbuild/kept_kernels.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

void remove_old_runs(const Invocation& call, const std::string& newest) {
  const auto keep = to_integer(newest);
  if (!keep || *keep < 0) {
    throw InputError("--keep-runs takes the number of runs to keep, such as 10, or 0 for none.");
  }
  auto store = Store::open(call.machine);
  auto runs = store ? store->runs() : std::vector<int>{};
  runs.resize(runs.size() - static_cast<std::size_t>(std::min<std::int64_t>(*keep, std::ssize(runs))));
  for (const int run : runs) {
    store->remove(run);
  }
  say(fmt::format("removed {}", counted(runs.size(), "run")));
}

Exit clean_up(const Invocation& call) {
  require_root(call.machine);
  if (!is_present(call.machine.state_directory())) {
    say("there is nothing to remove");
    return Exit::done;
  }
  const auto lock = Lock::try_take(lock_file(call.machine));
  const auto store = Store::open(call.machine);
  if (!lock ||
      (store && !store->queue().empty() && store->load(store->queue().front()).phase == Phase::running)) {
    throw Error("a run is going, and may need its kernels. Wait for it, or run `bootsift pause`.");
  }
  if (const auto newest = call.option("keep-runs")) {
    if (store && !store->queue().empty()) {
      throw Error("a run is not over. Remove runs once it is, or run `bootsift abort`.");
    }
    remove_old_runs(call, *newest);
  }
  say(fmt::format("removed {}, and the build directory",
                  counted(KeptKernels(call.machine).clean(), "built kernel")));
  return Exit::done;
}

}  // namespace

CommandSpec clean_command() {
  return {"clean",
          "",
          "remove built kernels and their modules",
          {{"keep-runs", "N", "also remove all runs but the newest N, results and all"}},
          clean_up};
}

}  // namespace bootsift
