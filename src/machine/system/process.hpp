#pragma once

#include <functional>

#include "core/base/clock.hpp"
#include "core/base/text.hpp"
#include "machine/system/account.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

enum class Stream { output, errors };

/// A program to run in a session of its own.
struct Command {
  /// The first is looked for on the PATH in `environment`.
  Strings arguments;
  /// The whole environment: nothing is inherited.
  Variables environment;
  fs::path directory = "/";
  /// A file for its standard input, which this process opens.
  fs::path input = "/dev/null";
  std::optional<Account> account;
  std::optional<Duration> timeout;
  /// The CPUs that it may use; all, if empty.
  std::vector<int> cpus;
  /// Let background processes, such as a server, outlive a command that ends by itself.
  bool leave_background = false;
  /// They need last only through the next command. That saves a Keeper, and the page faults of its fork.
  bool background_is_brief = false;
  /// Run to the end even when bootsift has been asked to stop: for tidying up.
  bool uninterruptible = false;
  /// Sees all output as it arrives, including what the Outcome has no room for.
  std::function<void(Stream, std::string_view)> on_output;
};

struct Outcome {
  enum class End { exited, signalled, timed_out };
  End end = End::exited;
  /// The exit status or the signal.
  int code = 0;
  /// The beginning and the end of each stream, 256 KiB at most.
  std::string output;
  std::string errors;
  /// After a failure: the end of what it printed, on one line and fit to quote.
  std::string last_words;
  /// Seconds.
  double elapsed = 0;
  double user = 0;
  double system = 0;
  std::chrono::steady_clock::time_point ended;

  [[nodiscard]] bool succeeded() const { return end == End::exited && code == 0; }
  /// "exited with status 2: " and its last words, for use after the command's name.
  [[nodiscard]] std::string describe() const;
};

/// Waits without waking until the command prints, ends or times out. If a stop is asked for, ends all of
/// its processes and throws Interrupted.
Outcome run(const Command& command);

/// What a command printed, without what a report must not show: the command itself, as `set -x` or a shell's
/// complaint repeats it, and passwords from its environment.
std::string fit_to_quote(std::string_view printed, const Command& command);

/// Throws an Error that begins with `what` unless the command succeeds.
Outcome run_checked(const Command& command, std::string_view what);

/// One of the system's own tools, with the system's PATH and a time limit.
Command tool(Strings arguments);

/// The directories that hold the system's own tools, followed by this process's PATH.
std::string system_search_path();

std::optional<fs::path> find_program(const std::string& name,
                                     const std::string& search_path = system_search_path());

}  // namespace bootsift
