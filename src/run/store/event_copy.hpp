#pragma once

#include "core/state/state.hpp"
#include "run/store/database.hpp"

namespace bootsift {

/// Only root may open the state file, since whoever can read it can also lock it. A run's reader gets a copy
/// of its events instead, a line each, that is only ever appended to and that the run never depends on.
class EventCopy {
 public:
  explicit EventCopy(const fs::path& run_directory) : file_(run_directory / "events.log") {}

  [[nodiscard]] const fs::path& file() const { return file_; }

  /// Appends the events that it lacks, after dropping what a power cut left of a line.
  void catch_up(const Database& database, int run, bool durably);

  [[nodiscard]] State load(int run) const;

 private:
  void count_whole_lines();

  fs::path file_;
  std::int64_t lines_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace bootsift
