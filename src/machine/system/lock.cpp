#include "machine/system/lock.hpp"

#include <fcntl.h>

#include <csignal>

#include "core/base/error.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

/// The file's first byte is the lock. A worker also holds the second, to show what it is.
enum class LockedByte : off_t { lock = 0, worker = 1 };

Descriptor open_lock(const fs::path& path) {
  // Anyone who could open the file could hold the lock.
  return open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
}

struct flock range_of(LockedByte byte) {
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(byte);
  range.l_len = 1;
  return range;
}

bool acquire(const Descriptor& file, LockedByte byte) {
  auto range = range_of(byte);
  return ::fcntl(file.get(), F_SETLK, &range) == 0;
}

std::optional<pid_t> holder_of(const Descriptor& file, LockedByte byte) {
  auto range = range_of(byte);
  if (::fcntl(file.get(), F_GETLK, &range) != 0) {
    throw system_failure("ask who holds", "the lock");
  }
  return range.l_type == F_UNLCK ? std::nullopt : std::optional(range.l_pid);
}

Error held_too_long(const Descriptor& file, const fs::path& path, Duration waited) {
  return Error("process {} has held {} for {}. Wait for it or end it, and try again.",
               holder_of(file, LockedByte::lock).value_or(0), path.string(), format_duration(waited));
}

}  // namespace

std::optional<Lock> Lock::try_take(const fs::path& path) {
  Descriptor file = open_lock(path);
  return acquire(file, LockedByte::lock) ? std::optional(Lock(std::move(file))) : std::nullopt;
}

std::optional<Lock> Lock::take(const fs::path& path, Duration patience) {
  Descriptor file = open_lock(path);
  const Stopwatch stopwatch;
  while (!acquire(file, LockedByte::lock)) {
    if (holder_of(file, LockedByte::worker)) {
      return std::nullopt;
    }
    if (stopwatch.elapsed() > patience) {
      throw held_too_long(file, path, patience);
    }
    sleep_for(20ms);
  }
  return Lock(std::move(file));
}

Lock Lock::take_over(const fs::path& path) {
  // Longer than the commands that a worker finishes before it stops, such as the plan's `arm`.
  constexpr Duration patience = 6min;
  Descriptor file = open_lock(path);
  pid_t asked = 0;
  const Stopwatch stopwatch;
  while (!acquire(file, LockedByte::lock)) {
    if (const auto worker = holder_of(file, LockedByte::worker); worker > 0 && worker != asked) {
      asked = *worker;
      ::kill(asked, SIGTERM);
      ::kill(asked, SIGCONT);  // It may have been stopped with Ctrl-Z.
    }
    if (stopwatch.elapsed() > patience) {
      throw held_too_long(file, path, patience);
    }
    sleep_for(10ms);
  }
  return Lock(std::move(file));
}

void Lock::become_worker() const { acquire(file_, LockedByte::worker); }

}  // namespace bootsift
