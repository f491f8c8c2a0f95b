#pragma once

#include "run/store.hpp"
#include "system/lock.hpp"

namespace bootsift {

/// The runs that are not over. They go one at a time, and only the holder of the lock acts on them.
class Queue {
 public:
  Queue(Machine machine, Observer& observer) : machine_(std::move(machine)), observer_(observer) {}

  enum class End { rebooting, finished, failed, paused, left_to_service, busy };

  struct Started {
    int run = 0;
    End end = End::busy;
  };

  /// Queues the run and, if none is ahead of it, sets it going.
  Started start(const Proposal& proposal, const Plan& plan, std::string_view plan_text);

  /// Carries on until the next reboot or the end of the queue.
  End resume();

  /// Sets a run going again: by default the first in the queue or, if that is empty, the newest.
  End carry_on(std::optional<int> run, event::Continued continued);

  /// Stops whoever is working, and disarms. Returns the run, if there was one to pause.
  std::optional<int> pause();

  /// Stops whoever is working, disarms, and ends one run or all. It disarms even if the state cannot be read.
  /// With `go_home`, reboots out of a trial. Returns whether there was a run to end.
  bool abort(std::optional<int> only, bool go_home);

 private:
  End set_going(Store& store, int run, std::optional<Lock>& lock);
  End work(Store& store, const Manner& manner);
  End work_on(Store& store, int run, const Manner& manner);
  bool end_runs(Store& store, std::optional<int> only);
  End rescue(const std::exception& cause);

  Machine machine_;
  Observer& observer_;
};

}  // namespace bootsift
