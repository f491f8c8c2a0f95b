#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "machine/system/descriptor.hpp"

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

/// The descriptors that become a child's standard input, output and error.
using StandardStreams = std::array<int, 3>;

/// The exit status of a command that never got to run, as in the shell.
constexpr int could_not_run = 126;

struct Child {
  pid_t id = 0;
  std::chrono::steady_clock::time_point started;
};

struct ChildEnd {
  /// As wait4 gives them.
  int status = 0;
  rusage usage{};
  std::chrono::steady_clock::duration elapsed{};
};

/// A copy of bootsift that stands between it and one command, as the command's parent.
///
/// An orphan bears no sign of the command that it came from, so a server that detaches during a later
/// command would be killed with that one. The keeper adopts its command's orphans, whenever they detach,
/// and a ProcessScope kills them only if it kills the keeper. It sleeps until one of them ends, and exits
/// after the last.
class Keeper {
 public:
  /// `start` runs in the keeper, where bootsift's other threads are gone: it may allocate, which fork makes
  /// safe, but take no other lock. It finds all descriptors but `streams` closed and all signals blocked. It
  /// gives a negative id if it fails.
  Keeper(const StandardStreams& streams, const std::function<Child()>& start);

  /// Readable once the command has ended.
  [[nodiscard]] int descriptor() const { return reports_.reader.get(); }

  /// Nothing while the command runs. The times are the command's alone.
  std::optional<ChildEnd> command_end();

 private:
  Pipe reports_;
  Child keeper_;
};

/// Collects children that have ended, and says whether any are still running.
bool has_children();

}  // namespace bootsift
