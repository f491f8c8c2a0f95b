#pragma once

#include "run/loop.hpp"
#include "system/watchdog.hpp"

namespace bootsift {

/// Carries out one run's steps on the machine.
class RealHost : public Host {
 public:
  /// In a trial, takes charge of the watchdog at once.
  RealHost(const Machine& machine, Plan plan, fs::path run_directory, Observer& observer);

  Now look() override;
  void sleep(Duration duration) override;
  Loader& loader() override;
  std::optional<event::Withdrawn> check_files(const State& state, std::size_t config) override;
  event::Verified inspect(const State& state) override;
  event::Readied ready(const State& state, Recorder& recorder) override;
  event::BenchmarkEnded measure(const State& state, Recorder& recorder) override;
  std::optional<event::BuildEnded> build(const State& state) override;
  std::string last_words(const State& state) override;
  std::optional<std::string> hook(const State& state, const std::string& name,
                                  const Variables& variables) override;
  void prepare_to_arm(const State& state) override;
  void announce_reboot(const State& state) override;
  void reboot() override;

 private:
  Machine machine_;
  Plan plan_;
  fs::path directory_;
  Observer& observer_;
  Now now_;
  std::unique_ptr<Loader> loader_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace bootsift
