#pragma once

#include "machine/bench/session.hpp"
#include "machine/system/machine.hpp"
#include "run/queue/program_watch.hpp"

namespace bootsift {

/// What a benchmark's commands are told of the run, and of the machine.
Variables benchmark_context(const Machine& machine, const State& state);

/// One benchmark's turn in a trial: to be measured, or to be profiled.
class BenchmarkTurn {
 public:
  /// `service_start` is the uptime at which bootsift began in this boot.
  BenchmarkTurn(const Machine& machine, const StoredPlan& plan, const State& state, std::size_t benchmark,
                Recorder& recorder, std::optional<double> service_start);
  BenchmarkTurn(const BenchmarkTurn&) = delete;
  BenchmarkTurn& operator=(const BenchmarkTurn&) = delete;
  ~BenchmarkTurn();

  /// Returns the event that ends the open benchmark.
  Event measure();
  event::ProfileEnded profile();

 private:
  void check_label();
  void before_execution();
  [[nodiscard]] double execution_seconds() const;
  [[nodiscard]] Strings touched() const;

  const Machine& machine_;
  const StoredPlan& plan_;
  const State& state_;
  std::size_t index_;
  const Benchmark& benchmark_;
  Recorder& recorder_;
  fs::path directory_;
  std::string folder_;
  ProgramWatch programs_;
  /// Whether one of the plan's untimed commands runs before the next execution.
  bool prepares_;
  Session session_;
};

}  // namespace bootsift
