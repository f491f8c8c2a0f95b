#pragma once

#include "machine/system/lock.hpp"
#include "run/check/proposal.hpp"
#include "run/store/store.hpp"

namespace bootsift {

/// The runs that are not over. They go one at a time, and only the holder of the lock acts on them.
class Queue {
 public:
  Queue(Machine machine, Observer& observer) : machine_(std::move(machine)), observer_(observer) {}

  enum class End { rebooting, finished, failed, paused, left_to_service, busy };

  struct Started {
    std::vector<int> runs;
    End end = End::busy;
  };

  /// Queues the runs and, if none is ahead of them, sets the first going.
  Started start(const std::vector<Proposal>& proposals);

  /// Carries on until the next reboot or the end of the queue.
  End resume();

  /// Sets a run going again: by default the first in the queue or, if that is empty, the newest.
  End carry_on(std::optional<int> run, event::Continued continued);

  /// Records the owner's word on a bisection, which its next choice takes into account. A run that was
  /// waiting for it carries on, and only then is there an End.
  std::optional<End> mark(int run, const event::Marked& marked);

  struct Stopped {
    /// Whether there was a run to pause or end.
    bool had_run = false;
    /// Nothing if the run was one that waits its turn, so that the loader was left alone.
    std::optional<Disarmed> known;
  };

  /// Both stop whoever is working, and disarm even if the state cannot be read. Each throws an Error if the
  /// machine is still armed, or may be.
  Stopped pause();
  /// Ends one run or all. With `reboots`, it then reboots out of a trial.
  Stopped abort(std::optional<int> only, bool reboots);

 private:
  End set_going(Store& store, int run, std::optional<Lock>& lock);
  End work(Store& store, const Manner& manner);
  End work_on(Store& store, int run, const Manner& manner);
  bool end_runs(Store& store, std::optional<int> only);
  void finish(Store& store, const State& state, const StoredPlan& plan);
  void pause_after_signal(Store& store, int run);
  End resume_without_runs();
  End rescue(const std::exception& cause);
  void go_home(const Ticket& ticket);
  std::optional<Lock> stop_worker();

  Machine machine_;
  Observer& observer_;
};

}  // namespace bootsift
