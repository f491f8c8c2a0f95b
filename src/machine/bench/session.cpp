#include "machine/bench/session.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/stats/noise.hpp"
#include "machine/bench/settled_units.hpp"
#include "machine/plan/shell.hpp"
#include "machine/system/process_tree.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

/// The benchmark is at fault, as opposed to bootsift or the machine.
class BenchmarkFault : public Error {
 public:
  using Error::Error;
  BenchmarkFault(const Outcome& outcome, Trouble kind) : Error("{}", outcome.describe()), trouble(kind) {}
  Trouble trouble = Trouble::fault;
};

/// As `git bisect run` reads an exit status.
Reading test_reading(const Outcome& outcome, bool should_pass) {
  constexpr int skip_status = 125;
  constexpr int least_signal_status = 128;
  // 126 and 127 are also how the shell says that it could not run a program.
  const int least_fatal = should_pass ? could_not_run : least_signal_status;
  if (outcome.end == Outcome::End::signalled || outcome.code >= least_fatal) {
    throw BenchmarkFault(outcome, Trouble::fatal);
  }
  if (outcome.code == skip_status) {
    throw BenchmarkFault(outcome, Trouble::skip);
  }
  return {{.benchmark = "test", .name = "failed", .judged = false}, outcome.code == 0 ? 0.0 : 1.0};
}

std::string stored_words(const Session& session) {
  return session.words_file.empty() ? "" : read_if_present(session.words_file).value_or("");
}

class SessionRunner {
 public:
  SessionRunner(const Benchmark& benchmark, const Session& session)
      : benchmark_(benchmark), session_(session), units_(session.known_metrics, stored_words(session)) {
    variables_ = benchmark_variables(benchmark);
    variables_.insert(session.variables.begin(), session.variables.end());
    variables_["BOOTSIFT_SCRATCH"] = session.scratch.string();
    variables_["BOOTSIFT_KEEP"] = session.keep.string();
    make_directory(session.scratch);
    if (!benchmark.user.empty()) {
      become_user();
    }
  }

  void measure() {
    if (session_.needs_init && !benchmark_.init.empty()) {
      run_untimed("init", benchmark_.init, Background::lasting);
      session_.on_initialised();
    }
    run_untimed("setup", benchmark_.setup, Background::lasting);
    wait_until_ready();
    session_.before_sampling();
    take_samples();
    session_.after_sampling();
  }

  /// Runs even after the deadline. Its failure is in the log, and takes nothing from samples that were
  /// already taken.
  void tear_down() {
    constexpr Duration longest_when_stopping = 10s;
    if (benchmark_.teardown.empty()) {
      return;
    }
    Command command = command_for(benchmark_.teardown);
    if (stop_signal() != 0) {
      command.uninterruptible = true;
      command.timeout = std::min(benchmark_.timeout, longest_when_stopping);
    }
    save_output("teardown", run(command));
  }

 private:
  /// How long what a command leaves running must last: for the session, or through the next command.
  enum class Background { lasting, brief };

  void become_user() {
    const auto account = find_account(benchmark_.user);
    if (!account) {
      throw BenchmarkFault("there is no user '{}'", benchmark_.user);
    }
    variables_.insert({{"HOME", account->home}, {"USER", account->name}, {"LOGNAME", account->name}});
    if (account->user != ::geteuid()) {
      for (const auto& directory : {session_.scratch, session_.keep}) {
        if (::lchown(directory.c_str(), account->user, account->group) != 0) {
          throw BenchmarkFault("only root can run it as the user '{}'", benchmark_.user);
        }
      }
      account_ = account;
    }
  }

  [[nodiscard]] Command command_for(const std::string& script) const {
    Command command = plan_command(session_.origin, script, variables_, benchmark_.timeout);
    command.account = account_;
    command.cpus = session_.cpus;
    return command;
  }

  void save_log(const std::string& name, const std::string& text) const {
    if (!text.empty()) {
      make_directory(session_.logs);
      const fs::path file = session_.logs / name;
      write_all(open_file(file, O_WRONLY | O_CREAT | O_TRUNC), text, file);
    }
  }

  void save_output(const std::string& label, const Outcome& outcome) const {
    save_log(label + ".out", outcome.output);
    save_log(label + ".err", outcome.errors);
  }

  /// Runs a command for no longer than the deadline allows.
  Outcome execute(const std::string& label, Command command,
                  const std::function<void(const Outcome&)>& on_end = nullptr) {
    const Duration left = session_.time_limit - stopwatch_.elapsed();
    const bool deadline_comes_first = left < command.timeout;
    if (deadline_comes_first) {
      command.timeout = left;
    }
    Outcome outcome = run(command);
    if (on_end) {
      on_end(outcome);
    }
    if (deadline_comes_first && outcome.end == Outcome::End::timed_out) {
      throw BenchmarkFault(outcome, Trouble::deadline);
    }
    save_output(label, outcome);
    return outcome;
  }

  void run_untimed(const std::string& label, const std::string& script, Background background) {
    if (script.empty()) {
      return;
    }
    Command command = command_for(script);
    command.leave_background = true;
    command.background_is_brief = background == Background::brief;
    const Outcome outcome = execute(label, command);
    if (!outcome.succeeded()) {
      throw BenchmarkFault("`{}` {}", label, outcome.describe());
    }
  }

  void wait_until_ready() {
    if (benchmark_.ready.empty()) {
      return;
    }
    const Stopwatch stopwatch;
    for (Duration pause = 20ms;; pause = std::min<Duration>(2 * pause, 1s)) {
      Command command = command_for(benchmark_.ready);
      command.timeout = std::max<Duration>(benchmark_.ready_timeout - stopwatch.elapsed(), 1s);
      const Outcome outcome = execute("ready", command);
      if (outcome.succeeded()) {
        return;
      }
      if (stopwatch.elapsed() >= benchmark_.ready_timeout) {
        throw BenchmarkFault("was not ready after {}: `ready` {}", format_duration(benchmark_.ready_timeout),
                             outcome.describe());
      }
      sleep_for(pause);
    }
  }

  struct Execution {
    std::vector<Reading> readings;
    double seconds = 0;
    LooseWords loose_words;
    std::string complaint;
  };

  Execution execute_once(const std::string& label) {
    const ProcessScope processes;
    run_untimed("prepare", benchmark_.prepare, Background::brief);
    session_.before_execution();
    MetricReader reader(benchmark_);
    Command command = command_for(benchmark_.command);
    command.on_output = [&](Stream stream, std::string_view bytes) { reader.take(stream, bytes); };
    const Outcome outcome = execute(label, command, session_.after_execution);
    if (outcome.end == Outcome::End::timed_out) {
      throw BenchmarkFault(outcome, Trouble::timeout);
    }
    if (benchmark_.is_test) {
      return {.readings = {test_reading(outcome, session_.test_should_pass)},
              .seconds = outcome.elapsed,
              .complaint = outcome.succeeded() ? "" : outcome.describe()};
    }
    if (!outcome.succeeded()) {
      throw BenchmarkFault(outcome, Trouble::fault);
    }
    try {
      return {reader.finish(outcome), outcome.elapsed, reader.loose_words()};
    } catch (const Error& error) {
      throw BenchmarkFault("{}", error.what());
    }
  }

  void settle_units(Execution& execution) {
    const std::string words_before = units_.words_text();
    try {
      execution.readings = units_.settle(execution.readings, execution.loose_words);
    } catch (const Error& error) {
      throw BenchmarkFault("{}", error.what());
    }
    if (!session_.words_file.empty() && units_.words_text() != words_before) {
      write_file(session_.words_file, units_.words_text(), 0600);
    }
  }

  /// A short, noisy benchmark gets samples beyond the usual, until its value is steady or a cap is reached.
  [[nodiscard]] bool wants_sample(int taken, double seconds_spent) const {
    constexpr int usual = 3;
    constexpr int most = 11;
    constexpr double most_seconds = 30;
    if (session_.wants_sample) {
      return session_.wants_sample();
    }
    if (benchmark_.samples || is_long()) {
      return taken < benchmark_.samples.value_or(1);
    }
    const auto is_noisy = [](const auto& series) { return wants_more_samples(series.second); };
    return taken < usual ||
           (taken < most && seconds_spent < most_seconds && std::ranges::any_of(judged_values_, is_noisy));
  }

  [[nodiscard]] bool is_long() const { return is_long_.value_or(false); }

  /// Only the run's first execution decides.
  void settle_length(const Execution& execution) {
    constexpr double long_seconds = 60;
    if (!is_long_.has_value()) {
      is_long_ = execution.seconds > long_seconds;
    }
  }

  /// A long benchmark needs no warm-up unless the plan asks for one. If the warm-up itself shows it to be
  /// long, that execution is returned, to serve as the first sample.
  std::optional<Execution> warm_up() {
    const int warmups = benchmark_.warmup.value_or(is_long() ? 0 : 1);
    for (int i = 1; i <= warmups; ++i) {
      Execution warmup = execute_once(fmt::format("warmup-{}", i));
      settle_length(warmup);
      if (is_long() && !benchmark_.warmup) {
        return warmup;
      }
    }
    return std::nullopt;
  }

  void take_samples() {
    int taken = session_.samples_taken;
    double spent = 0;
    if (taken > 0 && !wants_sample(taken, spent)) {
      return;
    }
    std::optional<Execution> spare = warm_up();
    while (wants_sample(taken, spent)) {
      ++taken;
      Execution execution = spare ? *spare : execute_once(fmt::format("sample-{}", taken));
      spare.reset();
      settle_units(execution);
      settle_length(execution);
      spent += execution.seconds;
      for (const auto& [metric, value, resolution] : execution.readings) {
        if (metric.judged) {
          judged_values_[metric.name].push_back(value);
        }
      }
      session_.on_sample({execution.readings, is_long(), execution.complaint});
    }
  }

  const Benchmark& benchmark_;
  const Session& session_;
  SettledUnits units_;
  Variables variables_;
  std::optional<Account> account_;
  std::map<std::string, std::vector<double>> judged_values_;
  std::optional<bool> is_long_ = session_.is_long;
  Stopwatch stopwatch_;
};

}  // namespace

Variables benchmark_variables(const Benchmark& benchmark) {
  Variables variables = benchmark.env;
  variables["BOOTSIFT_BENCHMARK"] = benchmark.name;
  for (const auto& [param, value] : benchmark.params) {
    std::string name = "BOOTSIFT_PARAM_" + param;
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    variables[name] = value;
  }
  return variables;
}

std::optional<SessionFailure> run_session(const Benchmark& benchmark, const Session& session) {
  const ProcessScope processes;
  try {
    SessionRunner runner(benchmark, session);
    try {
      runner.measure();
    } catch (...) {
      runner.tear_down();
      throw;
    }
    runner.tear_down();
  } catch (const BenchmarkFault& fault) {
    return SessionFailure{fault.what(), fault.trouble};
  }
  return std::nullopt;
}

}  // namespace bootsift
