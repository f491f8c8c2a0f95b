#include "core/state/loop.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/state/progress.hpp"

namespace bootsift {
namespace {

bool takes_long(const Step& next) {
  return std::holds_alternative<step::Ready>(next) || std::holds_alternative<step::Measure>(next) ||
         std::holds_alternative<step::Build>(next) || std::holds_alternative<step::Wait>(next) ||
         std::holds_alternative<step::RecordProfile>(next);
}

class Loop : public Recorder {
 public:
  Loop(State& state, Journal& journal, Host& host, Observer& observer, const Manner& manner)
      : state_(state), journal_(journal), host_(host), observer_(observer), manner_(manner) {}

  LoopEnd run() {
    while (!end_) {
      try {
        Now now = host_.look();
        now.switched_off = !manner_.at_owners_word && is_switched_off(now.line);
        const Step next = next_step(state_, now);
        if (manner_.brief && takes_long(next)) {
          return LoopEnd::unfinished;
        }
        std::visit([this](const auto& step) { take(step); }, next);
      } catch (const Interrupted&) {
        record(event::Stopped{});
        throw;
      } catch (const std::exception& error) {
        if (state_.phase == Phase::paused || (state_.conclusion && !state_.conclusion->go_home)) {
          throw;
        }
        // If it was going home that failed, the machine stays where it is.
        record(event::Concluded{Phase::failed, error.what(), !state_.conclusion});
      }
    }
    return *end_;
  }

  void record(const Event& event) override { record_at(event, host_.look().time); }

  void record_sample(const Sample& sample) override {
    const auto& metrics = state_.evidence.results.metrics;
    event::Sampled sampled{.is_long = sample.is_long, .complaint = sample.complaint};
    for (const auto& [metric, value, resolution] : sample.readings) {
      const auto index = static_cast<std::size_t>(std::ranges::find(metrics, metric) - metrics.begin());
      if (index == metrics.size()) {
        record(event::MetricSeen{metric});
      }
      sampled.values.emplace_back(index, value);
      sampled.resolutions.push_back(resolution);
    }
    record(sampled);
  }

 private:
  void record_at(const Event& event, Timestamp time) {
    journal_.append(state_.id, event, time);
    const std::size_t known_failures = state_.failures.size();
    apply(state_, event, time);
    if (is_milestone(event)) {
      journal_.publish(state_);
    }
    observer_.recorded(state_, event);
    for (std::size_t i = known_failures, known = state_.failures.size(); i < known; ++i) {
      observer_.say("failed: " + state_.failures[i]);
      hook("on_failure", {{"BOOTSIFT_FAILURE", state_.failures[i]}});
    }
  }

  void hook(const std::string& name, const Variables& variables = {}) {
    if (const auto fault = host_.hook(state_, name, variables)) {
      record(event::Warned{*fault});
    }
  }

  /// In short naps, since the wall clock may be set meanwhile.
  void take(const step::Wait& step) { host_.sleep(std::min<Duration>(step.until - host_.look().time, 1min)); }

  void take(const step::KeepLastWords& /*step*/) { record(event::LastWords{host_.last_words(state_)}); }

  void take(const step::Halt& /*step*/) {
    observer_.halted(state_, host_.disarm());
    end_ = LoopEnd::resting;
  }

  void take(const step::Arrive& /*step*/) {
    const int earlier_reboots = state_.reboots;
    const Now now = host_.look();
    const bool could_be_ignored = state_.pending && !last_value(now.line, marker_name);
    const bool still_armed = could_be_ignored && host_.is_armed();
    if (state_.pending && now.boot_id != state_.boot.id) {
      host_.arrive();
    }
    record(event::Arrived{now.boot_id, now.release, now.line, still_armed});
    if (state_.reboots > earlier_reboots) {
      host_.keep_kernel_log(state_);
      hook("after_boot");
    }
  }

  void take(const step::Verify& /*step*/) {
    event::Verified verified = host_.inspect(state_);
    if (verified.mismatch.empty()) {
      verified.mismatch = trial_mismatch(state_);
    }
    record(verified);
    watch_kernel_log();
  }

  /// What perf provokes is not the config's doing.
  void watch_kernel_log() {
    std::vector<LogAlarm> alarms = host_.keep_kernel_log(state_);
    if (!state_.boot.trial || state_.boot.is_profiling()) {
      return;
    }
    const auto& known = state_.evidence.results.configs.at(state_.boot.trial->trial.config).alarms;
    std::erase_if(alarms, [&](const LogAlarm& alarm) {
      return std::ranges::count(known, alarm.signature, &LogAlarm::signature) > 0;
    });
    if (!alarms.empty()) {
      record(event::Alarmed{alarms});
    }
  }

  void take(const step::Ready& /*step*/) { record(host_.ready(state_, *this)); }

  void take(const step::Measure& step) {
    const std::string name = state_.spec.benchmarks.at(step.benchmark);
    record(event::BenchmarkBegan{step.benchmark});
    hook("before_benchmark", {{"BOOTSIFT_BENCHMARK", name}});
    const Event ending = host_.measure(state_, *this);
    watch_kernel_log();
    record(ending);
    const auto* const ended = std::get_if<event::BenchmarkEnded>(&ending);
    hook("after_benchmark",
         {{"BOOTSIFT_BENCHMARK", name}, {"BOOTSIFT_FAILURE", ended != nullptr ? ended->failure : ""}});
  }

  void take(const step::RecordProfile& step) {
    const Variables variables{{"BOOTSIFT_BENCHMARK", state_.spec.benchmarks.at(step.benchmark)}};
    record(event::ProfileBegan{step.benchmark});
    hook("before_benchmark", variables);
    record(host_.profile(state_, step.benchmark, *this));
    watch_kernel_log();
    hook("after_benchmark", variables);
  }

  void take(const step::Arm& step) {
    const ConfigId config = step.arming.trial.config;
    if (const auto withdrawn = host_.check_files(state_, config, *this)) {
      const Trial& trial = step.arming.trial;
      record(trial.purpose == Purpose::profile
                 ? Event(event::ProfileEnded{config, trial.benchmarks.at(0), withdrawn->reason})
                 : *withdrawn);
      return;
    }
    host_.prepare_to_arm(state_);
    record(step.arming);
    host_.arm(
        {state_.evidence.configs.at(config).kernel, armed_line(state_, step.arming), state_.spec.home.line});
    record(event::Armed{});
  }

  void take(const step::Reboot& /*step*/) { reboot(Destination::trial); }

  void take(const step::Build& step) {
    record(step.build);
    const auto ended = host_.build(state_);
    record(ended ? Event(*ended) : event::Stopped{});
  }

  void take(const step::VisitHome& /*step*/) {
    host_.disarm();
    reboot(Destination::home);
  }

  void take(const step::GoHome& /*step*/) {
    if (!disarm() && host_.is_armed()) {
      throw Error(
          "the trial cannot be disarmed, so a reboot would not go home. Disarm it by hand, then reboot.");
    }
    observer_.save_reports(state_);
    reboot(Destination::home);
  }

  void take(const step::Close& /*step*/) {
    disarm();
    // Saved first, so that whoever sees the run closed finds its final report.
    State closed = state_;
    const Timestamp time = host_.look().time;
    apply(closed, event::Closed{}, time);
    observer_.save_reports(closed);
    record_at(event::Closed{}, time);
  }

  void take(const step::Record& step) { record(step.event); }

  void take(const step::Rest& /*step*/) { end_ = LoopEnd::resting; }

  bool disarm() {
    try {
      host_.disarm();
      return true;
    } catch (const Error& error) {
      record(event::Warned{fmt::format(
          "the boot set-up was not tidied: {}. Mend that and run `bootsift abort`", error.what())});
      return false;
    }
  }

  void reboot(Destination destination) {
    hook("before_reboot");
    host_.announce_reboot(state_);
    record(event::RebootRequested{});
    host_.reboot(destination);
    end_ = LoopEnd::rebooting;
  }

  State& state_;
  Journal& journal_;
  Host& host_;
  Observer& observer_;
  Manner manner_;
  std::optional<LoopEnd> end_;
};

}  // namespace

LoopEnd drive(State& state, Journal& journal, Host& host, Observer& observer, const Manner& manner) {
  return Loop(state, journal, host, observer, manner).run();
}

}  // namespace bootsift
