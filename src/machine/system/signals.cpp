#include "machine/system/signals.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "core/base/error.hpp"
#include "machine/system/descriptor.hpp"

namespace bootsift {
namespace {

std::atomic<int> stopped_by{0};

const Pipe& signal_pipe() {
  static const Pipe pipe(O_NONBLOCK);
  return pipe;
}

void wake(int /*signal*/) {
  const int saved = errno;
  [[maybe_unused]] const auto written = ::write(signal_pipe().writer.get(), "", 1);
  errno = saved;
}

void ask_for_stop(int signal) {
  stopped_by = signal;
  wake(signal);
}

/// A real fault in bootsift cannot be carried on from, and ends it as usual.
void stop_if_sent(int signal, siginfo_t* details, void* /*context*/) {
  const bool is_from_another_process = details->si_code <= 0 && details->si_pid != ::getpid();
  if (is_from_another_process) {
    ask_for_stop(signal);
  } else {
    ::signal(signal, SIG_DFL);
    ::raise(signal);
  }
}

void handle(int signal, void (*handler)(int)) {
  signal_pipe();
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
    handle(signal, ask_for_stop);
  }
  // Caught rather than ignored, since children would inherit the ignoring.
  for (const int signal : {SIGHUP, SIGPIPE, SIGXFSZ}) {
    handle(signal, wake);
  }
}

void catch_every_ending_signal() {
  catch_stop_signals();
  for (const int signal :
       {SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGIO, SIGPWR, SIGSTKFLT}) {
    handle(signal, ask_for_stop);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) {
    handle(signal, ask_for_stop);
  }
  struct sigaction action{};
  action.sa_sigaction = stop_if_sent;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS}) {
    ::sigaction(signal, &action, nullptr);
  }
}

void catch_child_signals() { handle(SIGCHLD, wake); }

int stop_signal() { return stopped_by; }

void check_for_stop() {
  if (stopped_by != 0) {
    throw Interrupted{};
  }
}

int signal_descriptor() { return signal_pipe().reader.get(); }

void drain_signals() {
  std::array<char, 64> bytes{};
  while (::read(signal_descriptor(), bytes.data(), bytes.size()) > 0) {
  }
}

void sleep_for(Duration duration) {
  const Stopwatch stopwatch;
  check_for_stop();
  for (Duration left = duration; left > 0ms; left = duration - stopwatch.elapsed()) {
    pollfd signals{signal_descriptor(), POLLIN, 0};
    ::poll(&signals, 1, static_cast<int>(std::min(left, longest_poll).count()));
    drain_signals();
    check_for_stop();
  }
}

}  // namespace bootsift
