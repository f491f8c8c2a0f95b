#pragma once

#include <sys/types.h>

#include <vector>

namespace bootsift {

/// On destruction, kills every process that bootsift has started since construction, however it detached
/// itself. This works because orphans are handed to bootsift rather than to init.
class ProcessScope {
 public:
  ProcessScope();
  ProcessScope(const ProcessScope&) = delete;
  ProcessScope& operator=(const ProcessScope&) = delete;
  ~ProcessScope();

  /// Leaves the processes to an outer scope.
  void release() { released_ = true; }

 private:
  std::vector<pid_t> earlier_;
  bool released_ = false;
};

/// Collects children that have ended, and says whether any are still running.
bool has_children();

}  // namespace bootsift
