#pragma once

#include "machine/kbuild/build_fault.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// One log and one time limit for all the steps of a build.
class BuildLog {
 public:
  BuildLog(fs::path file, Duration limit);

  void note(std::string_view text);

  /// Runs one step. Its standard output is logged too, unless the command's `on_output`
  /// takes it. A failure is a BuildFault.
  void run_step(std::string_view what, Command command);

 private:
  fs::path name_;
  Descriptor file_;
  std::uint64_t logged_ = 0;
  Duration limit_;
  Stopwatch stopwatch_;
};

}  // namespace bootsift
