#pragma once

#include "machine/bench/metrics.hpp"

namespace bootsift {

/// One benchmark's turn in one boot.
struct Session {
  Origin origin;
  /// What the commands are told of the run and the config.
  Variables variables;
  /// Raw output goes here, a file for each command that printed something.
  fs::path logs;
  /// The benchmark's own directory, BOOTSIFT_SCRATCH, which lasts for the run.
  fs::path scratch;
  /// BOOTSIFT_KEEP, which exists already.
  fs::path keep;
  bool needs_init = true;
  /// Taken in this boot before bootsift was restarted.
  int samples_taken = 0;
  /// Settled by the run's first execution, so that all configs are sampled alike.
  std::optional<bool> is_long;
  /// The run's metrics so far, in the order first seen. Readings are converted to their units.
  std::vector<Metric> known_metrics;
  /// A file for this benchmark that lasts for the run, where the words printed after its first numbers are
  /// kept. With none, they hold for this session alone.
  fs::path words_file;
  /// A bisection's `test` is running on the end where it is said to pass.
  bool test_should_pass = false;
  std::vector<int> cpus;
  /// What is left before the deadline.
  Duration time_limit = no_time_limit;
  /// Runs after `prepare`.
  std::function<void()> before_execution = [] {};
  std::function<void(const Outcome&)> after_execution = [](const Outcome& /*outcome*/) {};
  std::function<void()> on_initialised = [] {};
  std::function<void(const Sample&)> on_sample;
  /// These two run between `ready` and `teardown`, round the warm-up and the samples.
  std::function<void()> before_sampling = [] {};
  std::function<void()> after_sampling = [] {};
  /// Decides in place of the benchmark's `samples`, if it is set.
  std::function<bool()> wants_sample;
};

struct SessionFailure {
  std::string reason;
  Trouble trouble = Trouble::fault;
};

/// What a benchmark's own keys add to its commands' environment.
Variables benchmark_variables(const Benchmark& benchmark);

/// Runs init, setup, ready, the warm-up and samples, and teardown, and leaves no process behind.
/// Returns why the benchmark stopped short, if it did. What the callbacks throw passes through.
std::optional<SessionFailure> run_session(const Benchmark& benchmark, const Session& session);

}  // namespace bootsift
