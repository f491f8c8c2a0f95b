#pragma once

#include "core/base/clock.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// An exclusive lock between processes, which ends with its holder.
///
/// There are two kinds of holder. A command such as `clean` holds it for a moment, and is always waited for.
/// A worker holds it for as long as it runs the queue; it is never waited for, and may be asked to stop.
class Lock {
 public:
  /// Nothing if another process holds it.
  static std::optional<Lock> try_take(const fs::path& path);

  /// Nothing if a worker holds it. Throws an Error if another command holds it for longer than `patience`.
  static std::optional<Lock> take(const fs::path& path, Duration patience = 2min);

  /// Asks a worker to stop, and waits until it has. Throws an Error if it does not; nobody is killed.
  static Lock take_over(const fs::path& path);

  /// From now on, SIGTERM must make this process let go in good order.
  void become_worker() const;

 private:
  explicit Lock(Descriptor file) : file_(std::move(file)) {}
  Descriptor file_;
};

}  // namespace bootsift
