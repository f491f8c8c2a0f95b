#include "system/process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "system/error.hpp"
#include "system/process_tree.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

using Steady = std::chrono::steady_clock;

/// One stream of a child, of which only the beginning and the end are kept.
class Capture {
 public:
  Capture(Stream stream, const Command& command) : stream_(stream), command_(command) {
    ::fcntl(pipe.reader.get(), F_SETFL, O_NONBLOCK);
  }

  /// Reads once, and says whether that gave anything.
  bool read() {
    std::array<char, 65536> chunk;
    const auto got = pipe.reader ? ::read(pipe.reader.get(), chunk.data(), chunk.size()) : -1;
    if (got == 0) {
      pipe.reader.close();
    }
    if (got <= 0) {
      return false;
    }
    text_.append(chunk.data(), got);
    if (text_.size() > 2 * (head + tail)) {
      shorten();
    }
    if (command_.on_output) {
      command_.on_output(stream_, {chunk.data(), static_cast<std::size_t>(got)});
    }
    return true;
  }

  /// Takes what the pipe still holds. A background process could write for ever, so this is bounded.
  std::string finish() {
    for (int reads = 0; reads < 32 && read(); ++reads) {
    }
    shorten();
    return omitted_ == 0 ? text_ : text_.insert(head, fmt::format("\n[{} bytes left out]\n", omitted_));
  }

  Pipe pipe;

 private:
  static constexpr std::size_t head = 64 << 10;
  static constexpr std::size_t tail = 191 << 10;

  void shorten() {
    const std::size_t excess = text_.size() - std::min(text_.size(), head + tail);
    text_.erase(std::min(head, text_.size()), excess);
    omitted_ += excess;
  }

  Stream stream_;
  const Command& command_;
  std::string text_;
  std::uint64_t omitted_ = 0;
};

void require_in_child(bool done, std::string_view complaint) {
  if (!done) {
    [[maybe_unused]] const auto written = ::write(2, std::to_address(complaint.begin()), complaint.size());
    ::_exit(126);
  }
}

/// Runs between fork and exec, perhaps in the parent's memory: system calls only.
void enter_child(const Command& command, const std::array<int, 3>& streams) {
  ::setsid();
  for (int number = 0; number < 3; ++number) {
    ::dup2(streams[number], number);
  }
  if (!command.cpus.empty()) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (const int cpu : command.cpus) {
      CPU_SET(cpu, &cpus);
    }
    require_in_child(::sched_setaffinity(0, sizeof cpus, &cpus) == 0, "none of the plan's cpus is online\n");
  }
  if (const auto& account = command.account) {
    require_in_child(::setgroups(account->groups.size(), account->groups.data()) == 0 &&
                         ::setgid(account->group) == 0 && ::setuid(account->user) == 0,
                     "cannot change to the plan's user: that needs root\n");
  }
  require_in_child(::chdir(command.directory.c_str()) == 0, "cannot enter the working directory\n");
}

struct Child {
  pid_t id = 0;
  Steady::time_point started;
};

Child spawn(const Command& command, const std::array<int, 3>& streams) {
  const auto search_path = command.environment.find("PATH");
  const auto program = find_program(command.arguments.at(0),
                                    search_path == command.environment.end() ? "" : search_path->second);
  if (!program) {
    throw Error("cannot run {}: it is not installed, or not on the PATH.", command.arguments[0]);
  }
  Strings variables;
  for (const auto& [name, value] : command.environment) {
    variables.push_back(name + "=" + value);
  }
  Strings arguments = command.arguments;
  const auto argument_pointers = pointers_to(arguments);
  const auto variable_pointers = pointers_to(variables);
  Child child{.started = Steady::now()};
  const auto become_program = [&] {
    enter_child(command, streams);
    child.started = Steady::now();
    ::execve(program->c_str(), argument_pointers.data(), variable_pointers.data());
    require_in_child(false, "the file is not a program that this machine can run\n");
  };
  // vfork keeps the copying of bootsift's memory out of the measurement, but is unsafe with setuid.
  // NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions)
  const pid_t id = command.account ? ::fork() : ::vfork();
  if (id == 0) {
    become_program();
  }
  // NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions)
  if (id < 0) {
    throw system_failure("run", program->string());
  }
  child.id = id;
  return child;
}

/// A background process that still holds the pipe would die of SIGPIPE if it were simply closed.
void keep_draining(const Descriptor& reader, const Descriptor& nowhere) {
  if (reader) {
    ::fcntl(reader.get(), F_SETFL, 0);
    spawn(tool({"cat"}), {reader.get(), nowhere.get(), nowhere.get()});
  }
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// Waits on SIGCHLD, since pidfd_open is missing from the older kernels that a trial may boot.
Outcome wait_for(const Child& child, const Command& command, Capture& output, Capture& errors) {
  Outcome outcome;
  while (true) {
    int status = 0;
    rusage usage{};
    const bool ended = ::wait4(child.id, &status, WNOHANG, &usage) == child.id;
    const auto elapsed = Steady::now() - child.started;
    outcome.elapsed = std::chrono::duration<double>(elapsed).count();
    if (!command.uninterruptible) {
      check_for_stop();
    }
    if (ended) {
      outcome.end = WIFEXITED(status) ? Outcome::End::exited : Outcome::End::signalled;
      outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      outcome.user = seconds_of(usage.ru_utime);
      outcome.system = seconds_of(usage.ru_stime);
      return outcome;
    }
    const Duration left = command.timeout ? std::chrono::ceil<Duration>(*command.timeout - elapsed) : 24h;
    if (left <= 0ms) {
      outcome.end = Outcome::End::timed_out;
      return outcome;
    }
    std::array<pollfd, 3> sources{{{signal_descriptor(), POLLIN, 0},
                                   {output.pipe.reader.get(), POLLIN, 0},
                                   {errors.pipe.reader.get(), POLLIN, 0}}};
    ::poll(sources.data(), sources.size(), static_cast<int>(std::min<Duration>(left, 24h).count()));
    drain_signals();
    output.read();
    errors.read();
  }
}

}  // namespace

std::string Outcome::describe() const {
  std::string text = fmt::format("exited with status {}", code);
  if (end == End::signalled) {
    text = fmt::format("was killed by signal {} ({})", code, ::strsignal(code));
  } else if (end == End::timed_out) {
    text = "timed out after " + format_duration(Duration(static_cast<Duration::rep>(elapsed * 1000)));
  }
  const std::string words = printable(last_lines(trim(errors).empty() ? output : errors, 2));
  return words.empty() ? text : text + ": " + replace_all(words, "\n", " / ");
}

Outcome run(const Command& command) {
  catch_child_signals();
  ProcessScope processes;
  const Descriptor nowhere = open_file("/dev/null", O_RDWR);
  Capture output(Stream::output, command);
  Capture errors(Stream::errors, command);
  const Child child = spawn(command, {nowhere.get(), output.pipe.writer.get(), errors.pipe.writer.get()});
  // The writing ends stay open until the child is gone, so that its closing them wakes nobody.
  Outcome outcome = wait_for(child, command, output, errors);
  output.pipe.writer.close();
  errors.pipe.writer.close();
  outcome.output = output.finish();
  outcome.errors = errors.finish();
  if (command.leave_background && outcome.end != Outcome::End::timed_out) {
    keep_draining(output.pipe.reader, nowhere);
    keep_draining(errors.pipe.reader, nowhere);
    processes.release();
  }
  return outcome;
}

Outcome run_checked(const Command& command, std::string_view what) {
  Outcome outcome = run(command);
  if (!outcome.succeeded()) {
    throw Error("{} {}", what, outcome.describe());
  }
  return outcome;
}

Command tool(Strings arguments) {
  return {.arguments = std::move(arguments),
          .environment = {{"PATH", system_search_path()}, {"LC_ALL", "C"}},
          .timeout = 5min,
          .uninterruptible = true};
}

std::string system_search_path() {
  const char* const inherited = std::getenv("PATH");
  return fmt::format("/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin{}{}",
                     inherited != nullptr ? ":" : "", inherited != nullptr ? inherited : "");
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
  for (const auto& directory : contains(name, "/") ? Strings{""} : split(search_path, ":")) {
    fs::path program = fs::path(directory) / name;
    if (is_runnable(program)) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace bootsift
