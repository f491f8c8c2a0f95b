#pragma once

#include <functional>
#include <map>

#include "core/base/error.hpp"
#include "core/state/loop.hpp"

namespace bootsift {

struct PowerCut {};

/// A machine in memory, with a loader whose one-shot the boot uses up. The power can fail before and after
/// every write and every action. The flags "panics" and "crashes" do what they say.
class SimulatedMachine : public Host, public Journal, public Observer {
 public:
  static constexpr int samples_a_boot = 2;

  /// A sample as the machine really produced it.
  struct Truth {
    std::string flag;
    int boot = 0;
  };

  explicit SimulatedMachine(const RunSpec& spec) : events_{event::Queued{spec}} {}

  /// Boots and resumes until a resume asks for no reboot.
  State run_to_end() {
    while (true) {
      State state{.id = 1};
      for (const auto& stored : events_) {
        apply(state, stored, {});
      }
      try {
        if (drive(state, *this, *this, *this) == LoopEnd::resting) {
          return state;
        }
      } catch (const PowerCut&) {
        ++cuts;
      }
      boot();
    }
  }

  [[nodiscard]] bool is_home() const { return line_ == Words{"ro"} && !request_ && !entry_; }

  /// Asked at each moment, counted from 0.
  std::function<bool(int)> power_fails = [](int) { return false; };
  /// By the sample's value, which is unique.
  std::map<double, Truth> produced;
  std::vector<double> acknowledged;
  int moments = 0;
  int cuts = 0;
  int boots = 0;
  int reboot_requests = 0;
  std::optional<Phase> reported;

 private:
  void moment() {
    if (power_fails(moments++)) {
      throw PowerCut{};
    }
  }

  template <typename Action>
  void exposed(Action action) {
    moment();
    action();
    moment();
  }

  void boot() {
    do {
      if (++boots > 10'000) {
        throw std::logic_error("the machine is rebooting in a loop");
      }
      line_ = std::exchange(request_, false) && entry_ ? *entry_ : Words{"ro"};
    } while (is_one_of("panics", line_) || power_fails(moments++));
  }

  void append(int /*run*/, const Event& event, Timestamp /*time*/) override {
    exposed([&] {
      events_.push_back(event);
      if (const auto* const sampled = std::get_if<event::Sampled>(&event)) {
        acknowledged.push_back(sampled->values.at(0).second);
      }
    });
  }

  Now look() override { return {std::to_string(boots), "6.1", line_}; }
  void publish(const State& /*state*/) override {}
  std::optional<event::Withdrawn> check_files(const State& /*state*/, std::size_t /*config*/,
                                              Recorder& /*recorder*/) override {
    return {};
  }
  event::Verified inspect(const State& /*state*/) override { return {}; }
  event::Readied ready(const State& /*state*/, Recorder& /*recorder*/) override { return {}; }
  std::string last_words(const State& /*state*/) override { return ""; }
  std::optional<event::BuildEnded> build(const State& /*state*/) override { return {}; }
  void sleep(Duration /*duration*/) override {}
  void prepare_to_arm(const State& /*state*/) override {}
  void announce_reboot(const State& /*state*/) override {}
  void reboot(Destination /*destination*/) override { ++reboot_requests; }

  std::optional<std::string> hook(const State& /*state*/, const std::string& /*name*/,
                                  const Variables& /*variables*/) override {
    return {};
  }

  Event measure(const State& state, Recorder& recorder) override {
    const std::string& benchmark = state.spec.benchmarks.at(state.boot.open_benchmark.value());
    if (benchmark == "fragile" && is_one_of("crashes", line_)) {
      throw PowerCut{};
    }
    for (int i = 0; i < samples_a_boot; ++i) {
      const auto value = static_cast<double>(produced.size() + 1);
      produced[value] = {line_.at(1), boots};
      recorder.record_sample({{{{.benchmark = benchmark}, value}}});
    }
    return event::BenchmarkEnded{};
  }

  bool is_armed() override { return request_; }
  void arrive() override {}

  void arm(const BootRequest& request) override {
    exposed([&] { request_ = false; });
    exposed([&] { entry_ = request.line; });
    exposed([&] { request_ = true; });
  }

  Disarmed disarm() override {
    exposed([&] { request_ = false; });
    exposed([&] { entry_.reset(); });
    return Disarmed::read_back;
  }

  void recorded(const State& /*state*/, const Event& /*event*/) override {}
  void halted(const State& /*state*/, Disarmed /*known*/) override {}
  void say(const std::string& /*message*/) override {}
  void save_reports(const State& state) override {
    exposed([&] { reported = state.phase; });
  }

  std::vector<Event> events_;
  Words line_{"ro"};
  std::optional<Words> entry_;
  bool request_ = false;
};

}  // namespace bootsift
