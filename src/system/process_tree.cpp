#include "system/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "system/clock.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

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
    const std::string stat = id ? read_fact(entry / "stat").value_or("") : "";
    // The state and the parent follow the name, which is in brackets and may hold anything.
    const Strings fields = split(stat.substr(stat.rfind(')') + 1));
    if (fields.size() > 1 && fields[1] == self) {
      found.push_back(static_cast<pid_t>(*id));
    }
  }
  return found;
}

}  // namespace

bool has_children() {
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return ended == 0;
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
