#include "machine/system/process_tree.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "machine/system/files.hpp"

namespace bootsift {
namespace {

std::vector<pid_t> children() {
  std::vector<pid_t> found;
  if (!has_children()) {
    return found;
  }
  const std::string self = std::to_string(::getpid());
  for (const auto& entry : list_directory("/proc")) {
    const auto id = to_integer(entry.filename().string());
    if (!id) {
      continue;
    }
    const std::string stat = read_fact(entry / "stat").value_or("");
    // The state and the parent follow the name, which is in brackets and may hold anything.
    const Strings fields = split(stat.substr(stat.rfind(')') + 1));
    if (fields.size() > 1 && fields[1] == self) {
      found.push_back(static_cast<pid_t>(*id));
    }
  }
  return found;
}

struct KeeperReport {
  ChildEnd end;
  bool keeps_processes = false;
};

std::vector<int> open_descriptors() {
  std::vector<int> numbers;
  for (const auto& entry : list_directory("/proc/self/fd")) {
    numbers.push_back(static_cast<int>(to_integer(entry.filename().string()).value_or(-1)));
  }
  return numbers;
}

/// Collects the orphans that end meanwhile, too.
ChildEnd wait_as_keeper(const Child& command) {
  ChildEnd end{.status = W_EXITCODE(could_not_run, 0)};
  while (command.id > 0) {
    const pid_t ended = ::wait4(-1, &end.status, 0, &end.usage);
    if (ended < 0 || ended == command.id) {
      break;
    }
  }
  end.elapsed = std::chrono::steady_clock::now() - command.started;
  return end;
}

[[noreturn]] void be_keeper(const StandardStreams& streams, const std::function<Child()>& start,
                            int reports) {
  ::setsid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, "bootsift-keeper");
  const KeeperReport report{wait_as_keeper(start()), has_children()};
  std::ranges::for_each(streams, ::close);
  // It must not keep a file system busy.
  [[maybe_unused]] const int moved = ::chdir("/");
  [[maybe_unused]] const auto written = ::write(reports, &report, sizeof report);
  while (::wait(nullptr) > 0) {
  }
  ::_exit(0);
}

}  // namespace

Keeper::Keeper(const StandardStreams& streams, const std::function<Child()>& start)
    : reports_(O_NONBLOCK), keeper_{.started = std::chrono::steady_clock::now()} {
  auto others = open_descriptors();
  std::erase_if(others, [&](int number) {
    return number == reports_.writer.get() || std::ranges::count(streams, number) > 0;
  });
  // Blocked from before the fork, so that bootsift's handlers never run in the keeper.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  keeper_.id = ::fork();
  if (keeper_.id == 0) {
    std::ranges::for_each(others, ::close);
    be_keeper(streams, start, reports_.writer.get());
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (keeper_.id < 0) {
    throw system_failure("start", "a process");
  }
  reports_.writer.close();
}

std::optional<ChildEnd> Keeper::command_end() {
  KeeperReport report;
  const auto got = ::read(descriptor(), &report, sizeof report);
  if (got < 0) {
    return std::nullopt;
  }
  if (got == 0) {
    // The keeper was killed, so how the command ended will never be known.
    report.end = {.status = W_EXITCODE(0, SIGKILL),
                  .elapsed = std::chrono::steady_clock::now() - keeper_.started};
  }
  if (!report.keeps_processes) {
    // Its exit must not fall into the next command's time.
    ::kill(keeper_.id, SIGKILL);
    ::waitpid(keeper_.id, nullptr, 0);
  }
  return report.end;
}

bool has_children() {
  while (true) {
    const pid_t ended = ::waitpid(-1, nullptr, WNOHANG);
    if (ended <= 0) {
      return ended == 0;
    }
  }
}

ProcessScope::ProcessScope() : earlier_(children()) { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

ProcessScope::~ProcessScope() {
  // A process stuck in the kernel cannot be killed, and must not keep the machine from going home.
  constexpr Duration patience = 10s;
  const Stopwatch stopwatch;
  while (!released_ && stopwatch.elapsed() < patience) {
    auto started = children();
    std::erase_if(started, [&](pid_t child) { return std::ranges::count(earlier_, child) > 0; });
    if (started.empty()) {
      return;
    }
    for (const pid_t child : started) {
      ::kill(-child, SIGKILL);
      ::kill(child, SIGKILL);
    }
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace bootsift
