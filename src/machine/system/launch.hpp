#pragma once

#include <csignal>
#include <string>

#include "machine/system/argument_vector.hpp"
#include "machine/system/process.hpp"
#include "machine/system/process_tree.hpp"

namespace bootsift {

/// Starts one command, and neither waits for it nor ends it.
///
/// The child comes from vfork, which keeps the copying of bootsift's memory out of the measurement and lets
/// the child start the clock just before exec. Until then it runs in its parent's memory and may make system
/// calls only, so all that it needs is made here beforehand. A child that cannot become the program says
/// why on its standard error, and exits with `could_not_run`.
class Launch {
 public:
  /// Throws an Error if the program is not installed.
  Launch(const Command& command, const StandardStreams& streams);

  /// Only for a command with no account.
  [[nodiscard]] Child as_child() const;

  /// A child of vfork cannot safely change user, so the keeper does, before the clock starts.
  [[nodiscard]] Keeper under_keeper() const;

 private:
  /// If there is no child, the id is negative and errno says why.
  [[nodiscard]] Child start(bool is_right_user) const;

  const Command& command_;
  StandardStreams streams_;
  std::string program_;
  ArgumentVector arguments_;
  ArgumentVector environment_;
  sigset_t blocked_signals_{};
};

}  // namespace bootsift
