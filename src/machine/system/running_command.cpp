#include "machine/system/running_command.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

double seconds_of(std::chrono::steady_clock::duration time) {
  return std::chrono::duration<double>(time).count();
}

Outcome outcome_of(const ChildEnd& end) {
  const bool exited = WIFEXITED(end.status);
  return {.end = exited ? Outcome::End::exited : Outcome::End::signalled,
          .code = exited ? WEXITSTATUS(end.status) : WTERMSIG(end.status),
          .elapsed = seconds_of(end.elapsed),
          .user = seconds_of(end.usage.ru_utime),
          .system = seconds_of(end.usage.ru_stime),
          .ended = std::chrono::steady_clock::now()};
}

}  // namespace

RunningCommand::RunningCommand(const Command& command, const StandardStreams& streams)
    : command_(command), launch_(command, streams) {
  const bool leaves_lasting_processes = command.leave_background && !command.background_is_brief;
  if (command.account || leaves_lasting_processes) {
    child_.started = std::chrono::steady_clock::now();
    keeper_ = launch_.under_keeper();
  } else {
    child_ = launch_.as_child();
  }
}

std::chrono::steady_clock::duration RunningCommand::elapsed() const {
  return std::chrono::steady_clock::now() - child_.started;
}

std::optional<ChildEnd> RunningCommand::collect_end() {
  if (keeper_) {
    return keeper_->command_end();
  }
  ChildEnd end;
  if (::wait4(child_.id, &end.status, WNOHANG, &end.usage) != child_.id) {
    return std::nullopt;
  }
  end.elapsed = elapsed();
  return end;
}

// Waits on SIGCHLD, since pidfd_open is missing from the older kernels that a trial may boot.
Outcome RunningCommand::wait(Capture& output, Capture& errors) {
  while (true) {
    const auto end = collect_end();
    if (!command_.uninterruptible) {
      check_for_stop();
    }
    if (end) {
      return outcome_of(*end);
    }
    const auto so_far = elapsed();
    const Duration left =
        command_.timeout ? std::chrono::ceil<Duration>(*command_.timeout - so_far) : longest_poll;
    if (left <= 0ms) {
      return {.end = Outcome::End::timed_out, .elapsed = seconds_of(so_far)};
    }
    // poll passes over a negative descriptor.
    std::array<pollfd, 4> sources{{{signal_descriptor(), POLLIN, 0},
                                   {keeper_ ? keeper_->descriptor() : -1, POLLIN, 0},
                                   {output.pipe.reader.get(), POLLIN, 0},
                                   {errors.pipe.reader.get(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), static_cast<int>(std::min(left, longest_poll).count()));
    drain_signals();
    output.read();
    errors.read();
  }
}

}  // namespace bootsift
