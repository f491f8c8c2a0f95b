#include "run/queue.hpp"

#include <algorithm>
#include <csignal>
#include <span>

#include "boot/reboot.hpp"
#include "boot/service.hpp"
#include "run/hooks.hpp"
#include "run/real_host.hpp"
#include "run/rescue.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

void close_as_aborted(Store& store, int run) {
  store.append(run, event::Concluded{Phase::aborted, "", false}, wall_clock());
  store.append(run, event::Closed{}, wall_clock());
}

/// A stop disarms before it is recorded. Otherwise a power cut between the two would boot a trial that
/// nothing takes home. Returns what went wrong.
std::optional<std::string> try_to_disarm(const Machine& machine) {
  try {
    disarm_without_state(machine);
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

Error still_armed(const std::string& cause) {
  return Error("{}\nThe machine may still be armed for one trial. Mend that, and run this command again.",
               cause);
}

/// A state that cannot be read holds no run that could go on.
bool has_open_runs(const Machine& machine) {
  try {
    const auto store = Store::open(machine);
    return store && !store->queue().empty();
  } catch (const Error&) {
    return false;
  }
}

/// Whoever holds the lock either finds the new run in the queue, or is about to let go.
std::optional<Lock> lock_for_new_run(const Store& store, int run, const fs::path& file) {
  const auto is_next = [&] {
    const auto waiting = store.queue();
    return !waiting.empty() && waiting.front() == run && store.load(run).phase == Phase::queued;
  };
  for (; is_next(); sleep_for(20ms)) {
    if (auto lock = Lock::try_take(file)) {
      return lock;
    }
  }
  return std::nullopt;
}

}  // namespace

Queue::End Queue::work_on(Store& store, int run, const Manner& manner) {
  State state = store.load(run);
  const Plan plan = store.load_plan(run);
  LoopEnd end = LoopEnd::resting;
  {
    RealHost host(machine_, plan, store.directory(run), observer_);
    try {
      end = drive(state, store, host, observer_, manner);
    } catch (const Interrupted&) {
      // Ctrl-C is the owner's word. SIGTERM is a shutdown, or a `pause` that will speak for itself.
      if (stop_signal() != SIGINT) {
        throw;
      }
      store.append(run, event::Paused{"stopped with Ctrl-C"}, wall_clock());
      state = store.load(run);
      drive(state, store, host, observer_, manner);
    }
  }
  if (!state.closed) {
    return end == LoopEnd::rebooting ? End::rebooting
           : end == LoopEnd::resting ? End::paused
                                     : End::left_to_service;
  }
  remove_ticket(machine_);
  if (store.queue().empty()) {
    Service::disable(machine_);
  }
  // Last of all, and never repeated: a hook may well power the machine off.
  if (state.phase != Phase::aborted) {
    if (const auto fault = run_hook(plan, state, store.directory(run), "on_finish")) {
      observer_.say("warning: " + *fault);
    }
  }
  remove_path(store.directory(run) / "scratch");
  return state.phase == Phase::failed ? End::failed : End::finished;
}

Queue::End Queue::work(Store& store, const Manner& manner) {
  End overall = End::finished;
  for (auto waiting = store.queue(); !waiting.empty(); waiting = store.queue()) {
    const End end = work_on(store, waiting.front(), manner);
    if (end != End::finished && end != End::failed) {
      return end;
    }
    overall = end == End::failed ? end : overall;
  }
  Service::disable(machine_);
  return overall;
}

Queue::End Queue::rescue(const std::exception& cause) {
  const auto ticket = read_ticket(machine_);
  try {
    disarm_without_state(machine_);
  } catch (const Error& error) {
    throw Error("{}\nNor could the machine be disarmed: {}", cause.what(), error.what());
  }
  if (ticket && is_in_trial(machine_)) {
    // Without the ticket there is no second try, so even a stuck one-shot cannot make this a loop.
    remove_ticket(machine_);
    observer_.say(fmt::format("error: {}\nThe machine is disarmed, and is going home.", cause.what()));
    request_reboot(machine_, ticket->boot, ticket->origin);
    return End::failed;
  }
  throw Error("{}\nThe machine is not armed.", cause.what());
}

Queue::End Queue::set_going(Store& store, int run, std::optional<Lock>& lock) {
  const Service service(machine_, store.load_plan(run).boot);
  try {
    store.reserve_space();
    service.enable();
    service.prove();
  } catch (const Error& error) {
    observer_.say(fmt::format("failed: {}", error.what()));
    store.append(run, event::Concluded{Phase::failed, error.what(), false}, wall_clock());
    if (const auto fault = run_hook(store.load_plan(run), store.load(run), store.directory(run), "on_failure",
                                    {{"BOOTSIFT_FAILURE", error.what()}})) {
      observer_.say("warning: " + *fault);
    }
  } catch (const Interrupted&) {
    // The service is enabled by now, and would set the run going at the next boot.
    store.append(run, event::Paused{"stopped before its first trial"}, wall_clock());
    throw;
  }
  try {
    const End end = work(store, {.at_owners_word = true, .brief = service.can_launch()});
    if (end == End::left_to_service) {
      lock.reset();
      service.launch();
    }
    return end;
  } catch (const std::exception& error) {
    return rescue(error);
  }
}

Queue::Started Queue::start(const Proposal& proposal, const Plan& plan, std::string_view plan_text) {
  Store store = Store::create(machine_);
  Plan stored = plan;
  stored.boot.method = proposal.spec.method;
  const int run = store.add(proposal, stored, plan_text);
  auto lock = lock_for_new_run(store, run, lock_file(machine_));
  return {run, lock ? set_going(store, run, lock) : End::busy};
}

Queue::End Queue::resume() {
  if (!is_present(machine_.state_directory())) {
    return End::finished;
  }
  const auto lock = Lock::try_take(lock_file(machine_));
  Service::note_arrival(machine_);
  if (!lock) {
    return End::busy;
  }
  try {
    auto store = Store::open(machine_);
    if (store) {
      return work(*store, {});
    }
    if (read_ticket(machine_)) {
      throw Error(
          "the state file is empty or gone, in the middle of a run. Run `bootsift abort` to tidy up.");
    }
    return End::finished;
  } catch (const std::exception& error) {
    return rescue(error);
  }
}

Queue::End Queue::carry_on(std::optional<int> run, event::Continued continued) {
  Store store = Store::open(machine_).value();
  auto lock = Lock::try_take(lock_file(machine_));
  const auto waiting = store.queue();
  const int chosen = run.value_or(waiting.empty() ? store.runs().back() : waiting.front());
  const State state = store.load(chosen);
  if (!lock || (!waiting.empty() && waiting.front() != chosen)) {
    throw Error("run {} is already going, or is paused and comes first. See `bootsift status`.",
                waiting.empty() ? chosen : waiting.front());
  }
  if (const auto refusal = why_not_continue(state)) {
    throw Error("run {} cannot be continued: {}", chosen, *refusal);
  }
  if (continued.more_boots > 0 && (!state.closed || state.spec.bisect)) {
    throw InputError("--boots is for a matrix that has finished. Leave it out.");
  }
  if (state.closed && !state.spec.bisect && continued.more_boots == 0 && has_met_goal(state)) {
    continued.more_boots = state.spec.measure.boots.value_or(std::max(1, state.spec.measure.max_boots / 2));
  }
  store.append(chosen, continued, wall_clock());
  return set_going(store, chosen, lock);
}

std::optional<int> Queue::pause() {
  if (!is_present(machine_.state_directory())) {
    return std::nullopt;
  }
  const Lock lock = Lock::take_over(lock_file(machine_));
  const auto stuck = try_to_disarm(machine_);
  try {
    auto store = Store::open(machine_);
    if (!store || store->queue().empty()) {
      return std::nullopt;
    }
    const int run = store->queue().front();
    store->append(run, event::Paused{}, wall_clock());
    work_on(*store, run, {.at_owners_word = true});
    return run;
  } catch (const std::exception& error) {
    throw stuck ? still_armed(*stuck) : Error("{}\nThe machine is not armed.", error.what());
  }
}

bool Queue::end_runs(Store& store, std::optional<int> only) {
  const auto waiting = store.queue();
  if (waiting.empty()) {
    return false;
  }
  for (const int run : std::span(waiting).subspan(1)) {
    if (!only) {
      close_as_aborted(store, run);
    } else if (run == waiting[1]) {
      // Only `start` and `continue` may set a machine rebooting.
      store.append(run, event::Paused{"the run before it was aborted"}, wall_clock());
      observer_.say(fmt::format("run {} is next, and is paused. `bootsift continue` sets it going.", run));
    }
  }
  try {
    store.append(waiting.front(), event::Concluded{Phase::aborted, "", false}, wall_clock());
    work_on(store, waiting.front(), {.at_owners_word = true});
  } catch (const Error&) {
    // A run that cannot be read must not block the queue for ever.
    close_as_aborted(store, waiting.front());
    throw;
  }
  return true;
}

bool Queue::abort(std::optional<int> only, bool go_home) {
  if (only) {
    Store store = Store::open(machine_).value();
    if (store.load(*only).closed) {
      return false;
    }
    if (store.queue().front() != *only) {
      close_as_aborted(store, *only);
      return true;
    }
  }
  const auto lock = is_present(machine_.state_directory())
                        ? std::optional(Lock::take_over(lock_file(machine_)))
                        : std::nullopt;
  auto settings = read_ticket(machine_);
  const auto stuck = try_to_disarm(machine_);
  bool ended = false;
  try {
    if (auto store = Store::open(machine_); store && !store->runs().empty()) {
      ended = end_runs(*store, only);
      settings = settings ? settings : store->load_plan(store->runs().back());
    }
  } catch (const std::exception& error) {
    observer_.say(fmt::format("warning: {}", error.what()));
  }
  if (stuck) {
    if (settings) {
      // The next `abort` needs it.
      write_ticket(machine_, *settings);
    }
    throw still_armed(*stuck);
  }
  if (!ended) {
    remove_ticket(machine_);
    Service::disable(machine_);
  }
  if (go_home && is_in_trial(machine_)) {
    const Plan plan = settings.value_or(Plan{});
    request_reboot(machine_, plan.boot, plan.origin);
  }
  if (!only && has_open_runs(machine_)) {
    throw Error("the machine is not armed, but its runs could not be ended. Mend that, and abort again.");
  }
  return ended;
}

}  // namespace bootsift
