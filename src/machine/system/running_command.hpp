#pragma once

#include <chrono>
#include <optional>

#include "machine/system/capture.hpp"
#include "machine/system/launch.hpp"
#include "machine/system/process.hpp"
#include "machine/system/process_tree.hpp"

namespace bootsift {

/// A command that has been started, as bootsift's own child or under a keeper. Ending it is left to a
/// ProcessScope.
class RunningCommand {
 public:
  RunningCommand(const Command& command, const StandardStreams& streams);

  /// Feeds both captures until the command ends or times out. The Outcome holds no text yet.
  Outcome wait(Capture& output, Capture& errors);

 private:
  [[nodiscard]] std::chrono::steady_clock::duration elapsed() const;

  /// Nothing while it runs.
  std::optional<ChildEnd> collect_end();

  const Command& command_;
  Launch launch_;
  Child child_;
  std::optional<Keeper> keeper_;
};

}  // namespace bootsift
