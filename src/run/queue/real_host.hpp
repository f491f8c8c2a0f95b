#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/loop.hpp"
#include "machine/loaders/loader.hpp"
#include "machine/system/watchdog.hpp"

namespace bootsift {

/// Carries out one run's steps on the machine.
class RealHost : public Host {
 public:
  /// In a trial, takes charge of the watchdog and the safety settings at once.
  RealHost(const Machine& machine, StoredPlan plan, const State& state, Observer& observer);

  Now look() override;
  void sleep(Duration duration) override;
  void arm(const BootRequest& request) override { loader().arm(request); }
  Disarmed disarm() override;
  bool is_armed() override { return loader().is_armed(); }
  void arrive() override { loader().arrive(); }
  std::optional<event::Withdrawn> check_files(const State& state, ConfigId config,
                                              Recorder& recorder) override;
  event::Verified inspect(const State& state) override;
  event::Readied ready(const State& state, Recorder& recorder) override;
  Event measure(const State& state, Recorder& recorder) override;
  event::ProfileEnded profile(const State& state, std::size_t benchmark, Recorder& recorder) override;
  std::vector<LogAlarm> keep_kernel_log(const State& state) override;
  std::optional<event::BuildEnded> build(const State& state) override;
  std::string last_words(const State& state) override;
  std::optional<std::string> hook(const State& state, const std::string& name,
                                  const Variables& variables) override;
  void prepare_to_arm(const State& state) override;
  void announce_reboot(const State& state) override;
  void reboot(Destination destination) override;

  /// Whether the boot set-up has been put back, and not changed since.
  [[nodiscard]] bool has_tidied() const { return has_tidied_; }

 private:
  Loader& loader();
  /// Returns what went wrong.
  std::optional<std::string> run_config_setup(const std::string& script, const State& state,
                                              Recorder& recorder);

  Machine machine_;
  StoredPlan plan_;
  fs::path directory_;
  Observer& observer_;
  Now now_;
  /// When bootsift began in this boot.
  std::optional<double> uptime_;
  std::unique_ptr<Loader> loader_;
  std::optional<Watchdog> watchdog_;
  bool has_tidied_ = false;
};

}  // namespace bootsift
