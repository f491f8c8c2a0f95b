#pragma once

#include "run/loop.hpp"

namespace bootsift {

/// Carries out one run's steps on the machine.
class RealHost : public Host {
 public:
  RealHost(const Machine& machine, Plan plan, fs::path run_directory, Observer& observer);

  Now look() override;
  Loader& loader() override;
  std::optional<event::Withdrawn> check_files(const State& state, std::size_t config) override;
  event::Verified inspect(const State& state) override;
  event::Readied ready(const State& state, Recorder& recorder) override;
  event::BenchmarkEnded measure(const State& state, Recorder& recorder) override;
  void before_reboot(const State& state, Recorder& recorder) override;
  void reboot() override;

 private:
  Machine machine_;
  Plan plan_;
  fs::path directory_;
  Observer& observer_;
  Now now_;
  std::unique_ptr<Loader> loader_;
};

}  // namespace bootsift
