#include "run/queue/queue.hpp"

#include <algorithm>
#include <csignal>
#include <span>

#include "core/base/error.hpp"
#include "core/state/progress.hpp"
#include "core/state/variables.hpp"
#include "machine/boot/reboot.hpp"
#include "machine/boot/service.hpp"
#include "machine/system/signals.hpp"
#include "run/queue/hooks.hpp"
#include "run/queue/real_host.hpp"
#include "run/queue/rescue.hpp"

namespace bootsift {
namespace {

/// Records an event from outside the run's own loop.
void record_outside(Store& store, int run, const Event& event) {
  store.append(run, event, wall_clock());
  try {
    store.publish(store.load(run));
  } catch (const Error&) {
    return;  // A damaged run has no progress to show, and must still be ended.
  }
}

void close_as_aborted(Store& store, int run) {
  record_outside(store, run, event::Concluded{Phase::aborted, "", false});
  record_outside(store, run, event::Closed{});
}

/// A stop disarms before it is recorded. Otherwise a power cut between the two would boot a trial that
/// nothing takes home.
struct DisarmAttempt {
  explicit DisarmAttempt(const Machine& machine) {
    try {
      known = disarm_without_state(machine);
    } catch (const Error& error) {
      fault = error.what();
    }
  }

  void require_success() const {
    if (!known) {
      throw Error(
          "{}\nThe machine may still be armed for one trial. Mend that, and run `bootsift abort` or `pause`.",
          fault);
    }
  }

  /// For a stop that failed in another way.
  [[noreturn]] void fail_with(std::string_view cause) const {
    require_success();
    throw Error("{}\nEven so, {}.", cause, describe(*known));
  }

  std::optional<Disarmed> known;
  std::string fault;
};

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
      return is_next() ? std::move(lock) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::string signal_reason() {
  return stop_signal() == SIGINT ? "stopped with Ctrl-C" : fmt::format("stopped by signal {}", stop_signal());
}

}  // namespace

void Queue::pause_after_signal(Store& store, int run) {
  const DisarmAttempt attempt(machine_);
  record_outside(store, run, event::Paused{signal_reason()});
  attempt.require_success();
  observer_.halted(store.load(run), *attempt.known);
}

Queue::End Queue::work_on(Store& store, int run, const Manner& manner) {
  State state = store.load(run);
  const StoredPlan plan = store.load_plan(state);
  {
    RealHost host(machine_, plan, state, observer_);
    const LoopEnd end = drive(state, store, host, observer_, manner);
    if (end == LoopEnd::rebooting) {
      return End::rebooting;
    }
    if (!state.closed) {
      return end == LoopEnd::resting ? End::paused : End::left_to_service;
    }
    if (host.has_tidied()) {
      remove_ticket(machine_);
    }
  }
  finish(store, state, plan);
  return state.phase == Phase::failed ? End::failed : End::finished;
}

void Queue::finish(Store& store, const State& state, const StoredPlan& plan) {
  const fs::path directory = store.directory(state.id);
  if (store.queue().empty()) {
    leave_trial(machine_);
    if (!read_ticket(machine_)) {
      Service::disable(machine_);
    }
  }
  // Never repeated: this hook may well power the machine off.
  if (state.phase != Phase::aborted) {
    if (const auto fault =
            run_hook(plan, state, directory, "on_finish", {{"BOOTSIFT_FAILURE", failure_summary(state)}})) {
      observer_.say("warning: " + *fault);
      store.append(state.id, event::Warned{*fault}, wall_clock());
      observer_.save_reports(store.load(state.id));
    }
  }
  protect_run(directory, state.spec.reader);
  if (!remove_scratch(directory)) {
    observer_.say(
        fmt::format("something is still mounted in {}/scratch, and is left as it is", directory.string()));
  }
}

Queue::End Queue::work(Store& store, const Manner& manner) {
  End overall = End::finished;
  try {
    for (auto waiting = store.queue(); !waiting.empty(); waiting = store.queue()) {
      const End end = work_on(store, waiting.front(), manner);
      if (end != End::finished && end != End::failed) {
        return end;
      }
      if (end == End::failed) {
        overall = End::failed;
      }
    }
  } catch (const Interrupted&) {
    // To `resume`, SIGTERM is a shutdown, or a `pause` that will speak for itself. Any other signal is the
    // owner's word.
    if (store.queue().empty() || (stop_signal() == SIGTERM && !manner.at_owners_word)) {
      throw;
    }
    pause_after_signal(store, store.queue().front());
    return End::paused;
  }
  return overall;
}

void Queue::go_home(const Ticket& ticket) {
  request_reboot(machine_, ticket.boot, ticket.origin, Destination::home,
                 [&](const std::string& news) { observer_.say(news); });
}

Queue::End Queue::rescue(const std::exception& cause) {
  const auto ticket = read_ticket(machine_);
  const DisarmAttempt attempt(machine_);
  if (!attempt.known) {
    throw Error("{}\nThe machine may still be armed: {}", cause.what(), attempt.fault);
  }
  if (is_switched_off(parse_words(machine_.fact("/proc/cmdline").value_or(""))) || !leave_trial(machine_)) {
    attempt.fail_with(cause.what());
  }
  observer_.say(fmt::format("error: {}\nGoing home: {}.", cause.what(), describe(*attempt.known)));
  go_home(ticket.value_or(Ticket{}));
  return End::failed;
}

Queue::End Queue::set_going(Store& store, int run, std::optional<Lock>& lock) {
  lock->become_worker();
  const StoredPlan plan = store.load_plan(store.load(run));
  const Service service(machine_, plan.boot);
  try {
    store.reserve_space();
    service.enable();
    service.prove();
  } catch (const Error& error) {
    observer_.say(fmt::format("failed: {}", error.what()));
    record_outside(store, run, event::Concluded{Phase::failed, error.what(), false});
    if (const auto fault = run_hook(plan, store.load(run), store.directory(run), "on_failure",
                                    {{"BOOTSIFT_FAILURE", error.what()}})) {
      observer_.say("warning: " + *fault);
      record_outside(store, run, event::Warned{*fault});
    }
  } catch (const Interrupted&) {
    // The service is enabled by now, and would set the run going at the next boot.
    pause_after_signal(store, run);
    return End::paused;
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

Queue::Started Queue::start(const std::vector<Proposal>& proposals) {
  Store store = Store::create(machine_);
  std::vector<int> runs;
  runs.reserve(proposals.size());
  for (const auto& proposal : proposals) {
    runs.push_back(store.add(proposal.spec, proposal.plan, {proposal.plan_text, proposal.inputs}));
  }
  const int run = runs.at(0);
  if (proposals[0].spec.reader && !is_present(EventCopy(store.directory(run)).file())) {
    observer_.say(fmt::format("the file system of {} has no ACLs, so reading this run will need sudo",
                              machine_.state_directory().string()));
  }
  std::optional<Lock> lock;
  try {
    lock = lock_for_new_run(store, run, lock_file(machine_));
  } catch (const Interrupted&) {
    record_outside(store, run, event::Paused{signal_reason()});
    throw;
  }
  return {runs, lock ? set_going(store, run, lock) : End::busy};
}

Queue::End Queue::resume_without_runs() {
  const auto marker = booted_marker(machine_);
  if (marker && !has_left_trial(machine_)) {
    throw Error(
        "this boot is trial {}, and no run is going: its state is gone, or it has ended. `bootsift abort` "
        "tidies up.",
        *marker);
  }
  // After a run whose tidying failed, or whose state is gone.
  if (read_ticket(machine_) || !is_present(state_file(machine_))) {
    DisarmAttempt(machine_).require_success();
    remove_ticket(machine_);
  }
  Service::disable(machine_);
  return End::finished;
}

Queue::End Queue::resume() {
  std::optional<Lock> lock;
  try {
    if (!is_present(machine_.state_directory())) {
      return resume_without_runs();
    }
    lock = Lock::try_take(lock_file(machine_));
    Service::note_arrival(machine_);
    if (!lock) {
      lock = Lock::take(lock_file(machine_), no_time_limit);
    }
    if (!lock) {
      return End::busy;
    }
    lock->become_worker();
    auto store = Store::open(machine_);
    if (!store && read_ticket(machine_) && is_in_trial(machine_)) {
      throw Error(
          "the state file is empty or gone, in the middle of a run. Run `bootsift abort` to tidy up.");
    }
    return store && !store->queue().empty() ? work(*store, {}) : resume_without_runs();
  } catch (const std::exception& error) {
    return rescue(error);
  }
}

Queue::End Queue::carry_on(std::optional<int> run, event::Continued continued) {
  auto lock = Lock::take(lock_file(machine_));
  Store store = Store::open(machine_).value();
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
  record_outside(store, chosen, continued);
  return set_going(store, chosen, lock);
}

std::optional<Queue::End> Queue::mark(int run, const event::Marked& marked) {
  Store store = Store::open(machine_).value();
  const bool was_waiting = awaiting_mark(store.load(run)) != nullptr;
  record_outside(store, run, marked);
  if (const State state = store.load(run); state.closed) {
    observer_.save_reports(state);
  }
  if (!was_waiting) {
    return std::nullopt;
  }
  // The boot service may not have let go yet.
  auto lock = Lock::take(lock_file(machine_));
  return lock ? set_going(store, run, lock) : End::busy;
}

std::optional<Lock> Queue::stop_worker() {
  if (!is_present(machine_.state_directory())) {
    return std::nullopt;
  }
  try {
    return Lock::take_over(lock_file(machine_));
  } catch (const Error& error) {
    // Whoever holds the lock could arm again, so nothing is promised.
    const DisarmAttempt attempt(machine_);
    throw Error("{}\nThe machine may still be armed for one trial.", error.what());
  }
}

Queue::Stopped Queue::pause() {
  const auto lock = stop_worker();
  const DisarmAttempt attempt(machine_);
  bool had_run = false;
  try {
    if (auto store = Store::open(machine_); store && !store->queue().empty()) {
      const int run = store->queue().front();
      record_outside(*store, run, event::Paused{});
      work_on(*store, run, {.at_owners_word = true});
      had_run = true;
    }
  } catch (const std::exception& error) {
    attempt.fail_with(error.what());
  }
  attempt.require_success();
  return {had_run, attempt.known};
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
      record_outside(store, run, event::Paused{"the run before it was aborted"});
      observer_.say(fmt::format("run {} is next, and is paused. `bootsift continue` sets it going.", run));
    }
  }
  try {
    record_outside(store, waiting.front(), event::Concluded{Phase::aborted, "", false});
    work_on(store, waiting.front(), {.at_owners_word = true});
  } catch (const Error&) {
    // A run that cannot be read must not block the queue for ever.
    close_as_aborted(store, waiting.front());
    throw;
  }
  return true;
}

Queue::Stopped Queue::abort(std::optional<int> only, bool reboots) {
  if (only) {
    Store store = Store::open(machine_).value();
    if (store.load(*only).closed) {
      return {};
    }
    if (store.queue().front() != *only) {
      close_as_aborted(store, *only);
      return {.had_run = true};
    }
  }
  const auto lock = stop_worker();
  auto settings = read_ticket(machine_);
  const DisarmAttempt attempt(machine_);
  bool ended = false;
  try {
    if (auto store = Store::open(machine_); store && !store->runs().empty()) {
      ended = end_runs(*store, only);
      if (!settings) {
        settings = store->load_plan(store->load(store->runs().back())).ticket();
      }
    }
  } catch (const std::exception& error) {
    observer_.say(fmt::format("warning: {}", error.what()));
  }
  attempt.require_success();
  if (!ended) {
    leave_trial(machine_);
    remove_ticket(machine_);
    Service::disable(machine_);
  }
  if (reboots && is_in_trial(machine_)) {
    go_home(settings.value_or(Ticket{}));
  }
  if (!only && has_open_runs(machine_)) {
    attempt.fail_with("the runs could not be ended. Mend that, and abort again.");
  }
  return {ended, attempt.known};
}

}  // namespace bootsift
