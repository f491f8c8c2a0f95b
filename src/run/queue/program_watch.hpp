#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/loop.hpp"

namespace bootsift {

/// Notices when a program or script that a benchmark runs is no longer the one that gave its earlier numbers.
/// Files that the plan's own untimed commands make anew, as a `setup` that compiles does, are not watched.
class ProgramWatch {
 public:
  ProgramWatch(const StoredPlan& plan, const State& state, std::size_t benchmark, Recorder& recorder);

  /// Call these round the plan's own untimed commands.
  void begin_preparing();
  void end_preparing();

  /// Stamps the files that are new, and returns one that has changed, if any has.
  std::optional<std::string> changed_file();

 private:
  [[nodiscard]] std::set<std::string> files() const;
  [[nodiscard]] const WatchedFiles& watched() const;

  const StoredPlan& plan_;
  const State& state_;
  std::size_t benchmark_;
  Recorder& recorder_;
  /// By path, as FileStamp::status.
  std::map<std::string, std::string> before_preparing_;
};

}  // namespace bootsift
