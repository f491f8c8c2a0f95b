#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/loaders/kernels.hpp"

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

/// A run that is not over keeps the kernels that it has booted, since a second build would be another image.
Strings releases_in_use(const std::optional<Store>& store) {
  if (!store) {
    return {};
  }
  Strings releases;
  for (const int run : store->queue()) {
    const State state = store->load(run);
    for (std::size_t config = 0; config < state.evidence.configs.size(); ++config) {
      if (state.evidence.results.configs[config].boots > 0) {
        releases.push_back(state.evidence.configs[config].kernel.release);
      }
    }
  }
  return releases;
}

Exit clean_up(const Invocation& call) {
  require_root(call.machine);
  if (!is_present(call.machine.state_directory())) {
    say("there is nothing to remove");
    return Exit::done;
  }
  const auto lock = Lock::take(lock_file(call.machine));
  const auto store = Store::open(call.machine);
  const bool has_queue = store && !store->queue().empty();
  if (!lock || (has_queue && store->load(store->queue().front()).phase == Phase::running)) {
    throw Error("a run is going, and may need its kernels. Wait for it, or run `bootsift pause`.");
  }
  if (const auto newest = call.option("keep-runs")) {
    if (has_queue) {
      throw Error("a run is not over. Remove runs once it is, or run `bootsift abort`.");
    }
    remove_old_runs(call, *newest);
  }
  const auto cleaning =
      KeptKernels(call.machine, installed_releases(call.machine)).clean(releases_in_use(store));
  say(fmt::format("removed {}, and the build directory", counted(cleaning.removed, "built kernel")));
  for (const auto& modules : cleaning.handed_over) {
    say(fmt::format(
        "{} stays, and is yours from now on: that kernel has been installed, or its modules changed",
        modules));
  }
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
