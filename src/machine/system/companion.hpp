#pragma once

#include "machine/system/running_command.hpp"

namespace bootsift {

/// A program that runs beside other commands until its standard input is closed. So it ends in good order
/// with no signal, and also when bootsift dies. One that does not is left to the enclosing ProcessScope.
class Companion {
 public:
  explicit Companion(Command command);

  /// Whether it printed this, on either stream, in time and before it ended.
  bool wait_for(std::string_view text, Duration limit);

  /// Closes its input, and says whether it ended in time.
  bool finish(Duration limit);

  [[nodiscard]] const std::string& printed() const { return printed_; }

 private:
  /// Returns false at the end of its output, or of the time.
  bool read_more(Duration limit);

  Command command_;
  Pipe input_;
  Pipe output_;
  RunningCommand running_;
  std::string printed_;
};

}  // namespace bootsift
