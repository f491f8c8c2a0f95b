#pragma once

#include "run/store.hpp"
#include "system/lock.hpp"

namespace bootsift {

/// The runs that are not over. They go one at a time, and only the holder of the lock acts on them.
class Queue {
 public:
  Queue(Machine machine, Observer& observer) : machine_(std::move(machine)), observer_(observer) {}

  enum class End { rebooting, finished, failed, busy };

  struct Started {
    int run = 0;
    End end = End::busy;
  };

  /// Queues the run and, if none is ahead of it, works on it until the first reboot.
  Started start(const RunSpec& spec, const Plan& plan, std::string_view plan_text);

  /// Carries on until the next reboot or the end of the queue.
  End resume();

  /// Stops whoever is working, disarms, and ends one run, or all. Returns those that it ended.
  std::vector<int> abort(std::optional<int> only, bool go_home);

 private:
  [[nodiscard]] fs::path lock_file() const { return machine_.state_directory() / "lock"; }
  End work(Store& store);

  Machine machine_;
  Observer& observer_;
};

}  // namespace bootsift
