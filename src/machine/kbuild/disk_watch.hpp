#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "machine/kbuild/build_log.hpp"

namespace bootsift {

/// Notices whether a file system runs out of blocks or inodes while a build writes to it.
///
/// One look after a failure would not do: a compiler or linker that fails removes its partial output, which
/// can be a gigabyte. So a thread keeps looking, and a disk that is nearly full counts as full.
class DiskWatch {
 public:
  explicit DiskWatch(std::vector<fs::path> directories);

  /// Whether the file system of any of the directories is full now, or was seen to be.
  [[nodiscard]] bool saw_full_disk() const;

 private:
  void watch(const std::stop_token& stop);
  [[nodiscard]] bool is_any_full() const;

  std::vector<fs::path> directories_;
  std::atomic<bool> was_full_ = false;
  std::jthread watcher_;
};

/// Runs a step of a build on this machine. One that fails on a full disk is an Error, and no BuildFault.
void run_watching_disks(BuildLog& log, std::string_view what, const Command& command);

}  // namespace bootsift
