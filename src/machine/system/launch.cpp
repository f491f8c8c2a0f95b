#include "machine/system/launch.hpp"

#include <grp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <boost/version.hpp>

// Boost's own test for vfork fails with today's C libraries, and use_vfork then does not link.
#define BOOST_POSIX_HAS_VFORK 1
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#endif

#include "core/base/error.hpp"

namespace bootsift {
namespace {

#if BOOST_VERSION >= 108600
namespace bp = boost::process::v1;
#else
namespace bp = boost::process;
#endif

std::string program_of(const Command& command) {
  const std::string& name = command.arguments.at(0);
  const auto search_path = command.environment.find("PATH");
  const auto program =
      find_program(name, search_path == command.environment.end() ? "" : search_path->second);
  if (!program) {
    throw Error("cannot run {}: it is not installed, or not on the PATH.", name);
  }
  return program->string();
}

Strings assignments_of(const Variables& variables) {
  Strings assignments;
  for (const auto& [name, value] : variables) {
    assignments.push_back(name + "=" + value);
  }
  return assignments;
}

bool change_user(const Account& account) {
  // The user must not be able to read this copy of root's memory.
  return ::setgroups(account.groups.size(), account.groups.data()) == 0 && ::setgid(account.group) == 0 &&
         ::setuid(account.user) == 0 && ::prctl(PR_SET_DUMPABLE, 0) == 0;
}

[[noreturn]] void give_up_in_child(std::string_view complaint) {
  [[maybe_unused]] const auto written =
      ::write(STDERR_FILENO, std::to_address(complaint.begin()), complaint.size());
  ::_exit(could_not_run);
}

bool run_only_on(const std::vector<int>& cpus) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int cpu : cpus) {
    CPU_SET(cpu, &set);
  }
  return ::sched_setaffinity(0, sizeof set, &set) == 0;
}

/// Runs between vfork and exec.
void enter_child(const Command& command, bool is_right_user) {
  ::setsid();
  if (!command.cpus.empty() && !run_only_on(command.cpus)) {
    give_up_in_child("none of the plan's cpus is online\n");
  }
  if (!is_right_user) {
    give_up_in_child("cannot change to the plan's user: that needs root\n");
  }
  // Boost's start_dir would run the command in the wrong directory if this failed.
  if (::chdir(command.directory.c_str()) != 0) {
    give_up_in_child("cannot enter the working directory\n");
  }
}

}  // namespace

Launch::Launch(const Command& command, const StandardStreams& streams)
    : command_(command),
      streams_(streams),
      program_(program_of(command)),
      arguments_(command.arguments),
      environment_(assignments_of(command.environment)) {
  ::pthread_sigmask(SIG_SETMASK, nullptr, &blocked_signals_);
}

Child Launch::as_child() const {
  const Child child = start(true);
  if (child.id < 0) {
    throw system_failure("run", program_);
  }
  return child;
}

Keeper Launch::under_keeper() const {
  const auto start_as_user = [this] {
    const bool is_right_user = !command_.account || change_user(*command_.account);
    return start(is_right_user);
  };
  return {streams_, start_as_user};
}

Child Launch::start(bool is_right_user) const {
  Child child{.started = std::chrono::steady_clock::now()};
  // Boost's exe and args would put the whole path in argv[0], and so in the program's messages.
  const auto name_program = [&](auto& executor) {
    executor.exe = program_.c_str();
    executor.cmd_line = arguments_.data();
    executor.env = const_cast<char**>(environment_.data());
  };
  const auto before_exec = [&](auto& /*executor*/) {
    enter_child(command_, is_right_user);
    ::sigprocmask(SIG_SETMASK, &blocked_signals_, nullptr);
    child.started = std::chrono::steady_clock::now();
  };
  const auto after_failed_exec = [](auto& /*executor*/, const std::error_code& /*error*/) {
    give_up_in_child("the file is not a program that this machine can run\n");
  };
  // Boost knows use_vfork only as a const object: given a copy, it silently forks. Without ignore_error it
  // would collect a child whose exec failed, and the exit status would be lost.
  bp::child process(
      bp::posix::use_vfork, bp::ignore_error, bp::posix::fd.bind(STDIN_FILENO, streams_[STDIN_FILENO]),
      bp::posix::fd.bind(STDOUT_FILENO, streams_[STDOUT_FILENO]),
      bp::posix::fd.bind(STDERR_FILENO, streams_[STDERR_FILENO]), bp::extend::on_setup(name_program),
      bp::extend::on_exec_setup(before_exec), bp::extend::on_exec_error(after_failed_exec));
  // Boost's wait gives no resource usage, so the caller collects the child with wait4.
  process.detach();
  child.id = process.id();
  return child;
}

}  // namespace bootsift
