#pragma once

#include "core/base/error.hpp"
#include "core/model/plan.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// The source is at fault, as opposed to bootsift or the machine.
class BuildFault : public Error {
 public:
  using Error::Error;
};

class BuildTimeout : public BuildFault {
 public:
  using BuildFault::BuildFault;
};

/// Runs the steps of one build in its checkout, with one log and one time limit for them all.
class BuildShell {
 public:
  BuildShell(Origin origin, fs::path log, Duration limit);

  /// Returns the script's standard output. A failure is a BuildFault, unless a disk filled up.
  std::string run_step(std::string_view what, const std::string& script);

  Variables variables;

 private:
  Origin origin_;
  fs::path log_name_;
  Descriptor log_;
  std::uint64_t logged_ = 0;
  Duration limit_;
  Stopwatch stopwatch_;
};

}  // namespace bootsift
