#include "machine/kbuild/disk_watch.hpp"

#include <sys/statvfs.h>

#include <algorithm>
#include <csignal>

#include "core/base/clock.hpp"

namespace bootsift {
namespace {

/// A total of zero means that the file system sets no limit. A tiny one is not full just for being tiny.
bool is_running_out(std::uint64_t available, std::uint64_t total, std::uint64_t margin) {
  return available < std::min(margin, total / 2);
}

bool is_nearly_full(const fs::path& directory) {
  // What a build can use up between two looks.
  constexpr std::uint64_t byte_margin = 16 * mebibyte;
  constexpr std::uint64_t inode_margin = 64;
  struct statvfs disk{};
  if (::statvfs(directory.c_str(), &disk) != 0 || (disk.f_flag & ST_RDONLY) != 0) {
    return false;
  }
  const std::uint64_t block_size = disk.f_frsize;
  return is_running_out(disk.f_bavail * block_size, disk.f_blocks * block_size, byte_margin) ||
         is_running_out(disk.f_favail, disk.f_files, inode_margin);
}

std::vector<fs::path> directories_written_by(const Command& command) {
  Variables environment = command.environment;
  if (environment["TMPDIR"].empty()) {
    environment["TMPDIR"] = "/tmp";
  }
  std::vector<fs::path> directories;
  for (const char* const name : {"BOOTSIFT_OBJECTS", "BOOTSIFT_OUT", "CCACHE_DIR", "TMPDIR"}) {
    if (!environment[name].empty()) {
      directories.push_back(fs::absolute(environment[name], command.directory));
    }
  }
  return directories;
}

}  // namespace

DiskWatch::DiskWatch(std::vector<fs::path> directories)
    : directories_(std::move(directories)), watcher_([this](const std::stop_token& stop) { watch(stop); }) {}

bool DiskWatch::saw_full_disk() const { return was_full_ || is_any_full(); }

bool DiskWatch::is_any_full() const { return std::ranges::any_of(directories_, is_nearly_full); }

void DiskWatch::watch(const std::stop_token& stop) {
  constexpr Duration between_looks = 10ms;
  // Signals are for the thread that waits for the build.
  sigset_t all;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
  while (!stop.stop_requested() && !was_full_) {
    was_full_ = is_any_full();
    std::this_thread::sleep_for(between_looks);
  }
}

void run_watching_disks(BuildLog& log, std::string_view what, const Command& command) {
  const DiskWatch disks(directories_written_by(command));
  try {
    log.run_step(what, command);
  } catch (const BuildFault&) {
    if (disks.saw_full_disk()) {
      throw Error(
          "the disk filled up while {}. Free some space, as with `bootsift clean`, and run `bootsift "
          "continue`.",
          what);
    }
    throw;
  }
}

}  // namespace bootsift
