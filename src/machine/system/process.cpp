#include "machine/system/process.hpp"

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

#include "core/base/error.hpp"
#include "core/base/secrets.hpp"
#include "machine/system/process_tree.hpp"
#include "machine/system/signals.hpp"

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

/// Runs between vfork and exec, in the parent's memory: system calls only.
void enter_child(const Command& command, const std::array<int, 3>& streams, bool is_right_user) {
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
  require_in_child(is_right_user, "cannot change to the plan's user: that needs root\n");
  require_in_child(::chdir(command.directory.c_str()) == 0, "cannot enter the working directory\n");
}

/// All that exec needs, made beforehand since nothing may be allocated after a fork.
class Launch {
 public:
  Launch(const Command& command, const std::array<int, 3>& streams)
      : command_(command), streams_(streams), arguments_(command.arguments) {
    const auto search_path = command.environment.find("PATH");
    const auto program =
        find_program(arguments_.at(0), search_path == command.environment.end() ? "" : search_path->second);
    if (!program) {
      throw Error("cannot run {}: it is not installed, or not on the PATH.", arguments_[0]);
    }
    program_ = program->string();
    for (const auto& [name, value] : command.environment) {
      variables_.push_back(name + "=" + value);
    }
    argument_pointers_ = pointers_to(arguments_);
    variable_pointers_ = pointers_to(variables_);
    ::pthread_sigmask(SIG_SETMASK, nullptr, &blocked_signals_);
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  /// Only for a command with no account.
  [[nodiscard]] Child as_child() const {
    const Child child = start(true);
    if (child.id < 0) {
      throw system_failure("run", program_);
    }
    return child;
  }

  /// A child of vfork cannot safely change user, so the keeper does, before the clock starts.
  [[nodiscard]] Keeper under_keeper() const {
    return {streams_, [this] { return start(!command_.account || change_user(*command_.account)); }};
  }

 private:
  static bool change_user(const Account& account) {
    // The user must not be able to read this copy of root's memory.
    return ::setgroups(account.groups.size(), account.groups.data()) == 0 && ::setgid(account.group) == 0 &&
           ::setuid(account.user) == 0 && ::prctl(PR_SET_DUMPABLE, 0) == 0;
  }

  [[nodiscard]] Child start(bool is_right_user) const {
    Child child{.started = Steady::now()};
    const auto become_program = [&] {
      enter_child(command_, streams_, is_right_user);
      ::sigprocmask(SIG_SETMASK, &blocked_signals_, nullptr);
      child.started = Steady::now();
      ::execve(program_.c_str(), argument_pointers_.data(), variable_pointers_.data());
      require_in_child(false, "the file is not a program that this machine can run\n");
    };
    // vfork keeps the copying of bootsift's memory out of the measurement, and lets the child set the clock.
    // NOLINTBEGIN(*vfork,*Vfork,bugprone-unsafe-functions)
    const pid_t id = ::vfork();
    if (id == 0) {
      become_program();
    }
    // NOLINTEND(*vfork,*Vfork,bugprone-unsafe-functions)
    child.id = id;
    return child;
  }

  const Command& command_;
  std::array<int, 3> streams_;
  std::string program_;
  Strings arguments_;
  Strings variables_;
  std::vector<char*> argument_pointers_;
  std::vector<char*> variable_pointers_;
  sigset_t blocked_signals_{};
};

/// A command that has been started, as bootsift's own child or under a keeper.
class RunningCommand {
 public:
  RunningCommand(const Command& command, const std::array<int, 3>& streams) : launch_(command, streams) {
    if (command.account || (command.leave_background && !command.background_is_brief)) {
      child_.started = Steady::now();
      keeper_ = launch_.under_keeper();
    } else {
      child_ = launch_.as_child();
    }
  }

  [[nodiscard]] Steady::duration elapsed() const { return Steady::now() - child_.started; }

  /// To poll, beside the signals. Negative if there is none.
  [[nodiscard]] int descriptor() const { return keeper_ ? keeper_->descriptor() : -1; }

  /// Nothing while it runs.
  std::optional<ChildEnd> end() {
    if (keeper_) {
      return keeper_->command_end();
    }
    ChildEnd found;
    if (::wait4(child_.id, &found.status, WNOHANG, &found.usage) != child_.id) {
      return std::nullopt;
    }
    found.elapsed = elapsed();
    return found;
  }

 private:
  Launch launch_;
  Child child_;
  std::optional<Keeper> keeper_;
};

/// A background process that still holds the pipe would die of SIGPIPE if it were simply closed.
void keep_draining(const Descriptor& reader, const Descriptor& nowhere) {
  if (reader) {
    ::fcntl(reader.get(), F_SETFL, 0);
    const Command cat = tool({"cat"});
    const RunningCommand drain(cat, {reader.get(), nowhere.get(), nowhere.get()});
  }
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

double seconds_of(Steady::duration time) { return std::chrono::duration<double>(time).count(); }

Outcome outcome_of(const ChildEnd& end) {
  const bool exited = WIFEXITED(end.status);
  return {.end = exited ? Outcome::End::exited : Outcome::End::signalled,
          .code = exited ? WEXITSTATUS(end.status) : WTERMSIG(end.status),
          .elapsed = seconds_of(end.elapsed),
          .user = seconds_of(end.usage.ru_utime),
          .system = seconds_of(end.usage.ru_stime)};
}

/// Waits on SIGCHLD, since pidfd_open is missing from the older kernels that a trial may boot.
Outcome wait_for(RunningCommand& running, const Command& command, Capture& output, Capture& errors) {
  while (true) {
    const auto end = running.end();
    if (!command.uninterruptible) {
      check_for_stop();
    }
    if (end) {
      return outcome_of(*end);
    }
    const auto elapsed = running.elapsed();
    const Duration left = command.timeout ? std::chrono::ceil<Duration>(*command.timeout - elapsed) : 24h;
    if (left <= 0ms) {
      return {.end = Outcome::End::timed_out, .elapsed = seconds_of(elapsed)};
    }
    std::array<pollfd, 4> sources{{{signal_descriptor(), POLLIN, 0},
                                   {running.descriptor(), POLLIN, 0},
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
  return last_words.empty() ? text : text + ": " + last_words;
}

Outcome run(const Command& command) {
  catch_child_signals();
  ProcessScope processes;
  const Descriptor nowhere = open_file("/dev/null", O_RDWR);
  Capture output(Stream::output, command);
  Capture errors(Stream::errors, command);
  RunningCommand running(command, {nowhere.get(), output.pipe.writer.get(), errors.pipe.writer.get()});
  // The writing ends stay open until the child is gone, so that its closing them wakes nobody.
  Outcome outcome = wait_for(running, command, output, errors);
  output.pipe.writer.close();
  errors.pipe.writer.close();
  outcome.output = output.finish();
  outcome.errors = errors.finish();
  if (!outcome.succeeded()) {
    const std::string lines =
        last_lines(fit_to_quote(trim(outcome.errors).empty() ? outcome.output : outcome.errors, command), 2);
    outcome.last_words = replace_all(printable(lines), "\n", " / ");
  }
  if (command.leave_background && outcome.end != Outcome::End::timed_out) {
    keep_draining(output.pipe.reader, nowhere);
    keep_draining(errors.pipe.reader, nowhere);
    processes.release();
  }
  return outcome;
}

std::string fit_to_quote(std::string_view printed, const Command& command) {
  // Shorter pieces would match by chance.
  constexpr std::size_t shortest_secret = 4;
  constexpr std::size_t shortest_command = 12;
  Strings lines = lines_of(printed);
  std::erase_if(lines,
                [](const std::string& line) { return line.starts_with("+ ") || line.starts_with("++ "); });
  std::string text = join(lines, "");
  const bool is_script = command.arguments.size() > 2 && command.arguments[1] == "-c";
  for (const auto& line : is_script ? split(command.arguments[2], "\n") : Strings{}) {
    if (const std::string piece = trim(line); piece.size() >= shortest_command && contains(piece, " ")) {
      text = replace_all(text, piece, "(the command)");
    }
  }
  for (const auto& [name, value] : command.environment) {
    if (is_secret_name(name) && value.size() >= shortest_secret) {
      text = replace_all(text, value, secret_mask);
    }
  }
  return mask_secrets(text);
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
