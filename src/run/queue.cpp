#include "run/queue.hpp"

#include <algorithm>

#include "boot/service.hpp"
#include "run/real_host.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

/// Nothing if the run waits behind another, or another process has taken it up.
std::optional<Lock> lock_if_first(Store& store, int run, const fs::path& lock_file) {
  const auto is_next = [&] {
    const auto waiting = store.queue();
    return !waiting.empty() && waiting.front() == run && store.load(run).phase == Phase::queued;
  };
  // Whoever holds the lock either finds this run in the queue, or is about to let go.
  while (is_next()) {
    if (auto lock = Lock::try_take(lock_file)) {
      return lock;
    }
    sleep_for(20ms);
  }
  return std::nullopt;
}

}  // namespace

Queue::End Queue::work(Store& store) {
  End end = End::finished;
  for (auto waiting = store.queue(); !waiting.empty(); waiting = store.queue()) {
    const int run = waiting.front();
    State state = store.load(run);
    RealHost host(machine_, store.load_plan(run), store.directory(run), observer_);
    if (drive(state, store, host, observer_) == LoopEnd::rebooting) {
      return End::rebooting;
    }
    remove_path(store.directory(run) / "scratch");
    end = state.phase == Phase::failed ? End::failed : end;
  }
  Service::disable(machine_);
  return end;
}

Queue::Started Queue::start(const RunSpec& spec, const Plan& plan, std::string_view plan_text) {
  Store store = Store::create(machine_);
  Plan stored = plan;
  stored.boot.method = spec.method;
  const int run = store.add(spec, stored, plan_text);
  const auto lock = lock_if_first(store, run, lock_file());
  if (!lock) {
    return {run, End::busy};
  }
  try {
    const Service service(machine_, plan.boot);
    service.enable();
    service.prove();
  } catch (const Error& error) {
    store.append(run, event::Concluded{Phase::failed, error.what(), false}, wall_clock());
  }
  return {run, work(store)};
}

Queue::End Queue::resume() {
  auto store = Store::open(machine_);
  const auto lock = store ? Lock::try_take(lock_file()) : std::nullopt;
  Service::note_arrival(machine_);
  if (!store) {
    return End::finished;
  }
  return lock ? work(*store) : End::busy;
}

std::vector<int> Queue::abort(std::optional<int> only, bool /*go_home*/) {
  auto store = Store::open(machine_);
  if (!store) {
    return {};
  }
  const Lock lock = Lock::take_over(lock_file());
  std::vector<int> runs = store->queue();
  std::erase_if(runs, [&](int run) { return only && run != only; });
  for (const int run : runs) {
    store->append(run, event::Concluded{Phase::aborted, "", false}, wall_clock());
  }
  work(*store);
  return runs;
}

}  // namespace bootsift
