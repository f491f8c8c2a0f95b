#include "system/lock.hpp"

#include <fcntl.h>

#include <csignal>
#include <thread>

#include "system/clock.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

Descriptor open_lock(const fs::path& path) {
  // Anyone who could open the file could hold the lock.
  return open_file(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
}

struct flock whole_file() {
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_whence = SEEK_SET;
  return range;
}

bool acquire(const Descriptor& file) {
  auto range = whole_file();
  return ::fcntl(file.get(), F_SETLK, &range) == 0;
}

}  // namespace

std::optional<Lock> Lock::try_take(const fs::path& path) {
  Descriptor file = open_lock(path);
  return acquire(file) ? std::optional(Lock(std::move(file))) : std::nullopt;
}

Lock Lock::take_over(const fs::path& path) {
  constexpr Duration patience = 45s;
  Descriptor file = open_lock(path);
  const Stopwatch stopwatch;
  pid_t asked = 0;
  while (!acquire(file)) {
    auto holder = whole_file();
    if (::fcntl(file.get(), F_GETLK, &holder) != 0) {
      throw system_failure("lock", path.string());
    }
    if (stopwatch.elapsed() > 2 * patience) {
      throw Error("process {} holds {} and cannot be stopped.", holder.l_pid, path.string());
    }
    const bool overdue = stopwatch.elapsed() > patience;
    if (holder.l_type != F_UNLCK && holder.l_pid > 0 && (overdue || holder.l_pid != asked)) {
      ::kill(holder.l_pid, overdue ? SIGKILL : SIGTERM);
      asked = holder.l_pid;
    }
    std::this_thread::sleep_for(10ms);
  }
  return Lock(std::move(file));
}

}  // namespace bootsift
