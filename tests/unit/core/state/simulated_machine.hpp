#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/state/forecast.hpp"
#include "core/state/loop.hpp"
#include "simulated_journal.hpp"

namespace bootsift {

struct PowerCut {};

/// The truth that a search is to find.
struct Planted {
  /// Commits and flags under which the benchmarks take half as long again.
  std::set<std::string> slow;
  std::set<std::string> uncompilable;
  /// Commits that build into the same kernel as another, with that other.
  std::map<std::string, std::string> twins;
};

/// A machine in memory, with a clock, a compiler, and a loader whose one-shot the boot uses up. The power can
/// fail before and after every write and every action, and in the midst of a build or a boot. The flags
/// "panics" and "crashes" do what they say. Like the real host, it cuts long steps short for a deadline.
class SimulatedMachine : public Host, public Journal, public Observer {
 public:
  static constexpr int samples_a_boot = 2;
  static constexpr Timestamp switched_on{24h * 20'000};
  static constexpr Duration boot_time = 1min;
  static constexpr Duration settling_time = 20s;
  static constexpr Duration sample_time = 45s;
  static constexpr Duration build_time = 6min;
  static constexpr const char* installed_release = "6.1";

  /// A sample as the machine really produced it.
  struct Truth {
    /// Empty under the installed kernel.
    std::string commit;
    Words flags;
    int boot = 0;
  };

  explicit SimulatedMachine(const RunSpec& spec, Planted planted = {}) : planted_(std::move(planted)) {
    journal_.append(event::Queued{spec}, clock);
  }

  /// Boots and resumes until a resume asks for no reboot. Returns what the journal then holds.
  State run_to_end() {
    while (true) {
      State state = journal_.replay();
      try {
        if (drive(state, *this, *this, *this) == LoopEnd::resting) {
          return journal_.replay();
        }
      } catch (const PowerCut&) {
        ++cuts;
      }
      boot();
    }
  }

  [[nodiscard]] bool is_home() const {
    return running_.line == Words{"ro"} && running_.commit.empty() && !request_ && !entry_;
  }

  /// Asked at each moment, counted from 0.
  std::function<bool(int)> power_fails = [](int) { return false; };
  /// How long the power stays off each time.
  Duration outage{};

  Timestamp clock = switched_on;
  /// After the latest cut.
  std::optional<Timestamp> power_returned;
  /// By the sample's value, which is unique.
  std::map<double, Truth> produced;
  std::vector<double> acknowledged;
  std::vector<Timestamp> armed_at;
  int moments = 0;
  int cuts = 0;
  int boots = 0;
  int unbuilt_boots = 0;
  int reboot_requests = 0;
  int builds_cut_off = 0;
  int builds_out_of_time = 0;
  int benchmarks_out_of_time = 0;
  std::optional<Phase> reported;

 private:
  struct Running {
    std::string release = installed_release;
    std::string commit;
    Words line{"ro"};
  };

  bool loses_power() {
    if (!power_fails(moments++)) {
      return false;
    }
    clock += outage;
    power_returned = clock;
    return true;
  }

  void moment() {
    if (loses_power()) {
      throw PowerCut{};
    }
  }

  template <typename Action>
  void exposed(Action action) {
    moment();
    action();
    moment();
  }

  /// Returns false if the deadline left less time than that. What it did leave is spent.
  bool spend(const State& state, Duration needed) {
    const Duration available = std::max<Duration>(time_available(state, clock), 0s);
    clock += std::min(needed, available);
    return needed <= available;
  }

  /// Nothing if there is no whole image to load.
  [[nodiscard]] std::optional<Running> load(const BootRequest& entry) const {
    if (entry.kernel.image.empty() && entry.kernel.release == installed_release) {
      return Running{.line = entry.line};
    }
    const auto image = commit_by_image_.find(entry.kernel.image);
    if (image == commit_by_image_.end()) {
      return std::nullopt;
    }
    return Running{release_of(image->second), image->second, entry.line};
  }

  void boot() {
    while (true) {
      if (++boots > 10'000) {
        throw std::logic_error("the machine is rebooting in a loop");
      }
      clock += boot_time;
      const auto loaded = std::exchange(request_, false) && entry_ ? load(*entry_) : Running{};
      if (!loaded) {
        ++unbuilt_boots;
      } else if (!is_one_of("panics", loaded->line) && !loses_power()) {
        running_ = *loaded;
        return;
      }
    }
  }

  void append(int /*run*/, const Event& event, Timestamp time) override {
    exposed([&] {
      journal_.append(event, time);
      if (const auto* const sampled = std::get_if<event::Sampled>(&event)) {
        acknowledged.push_back(sampled->values.at(0).second);
      }
    });
  }

  Now look() override { return {std::to_string(boots), running_.release, running_.line, clock}; }
  void publish(const State& /*state*/) override {}
  std::optional<event::Withdrawn> check_files(const State& /*state*/, std::size_t /*config*/,
                                              Recorder& /*recorder*/) override {
    return {};
  }
  event::Verified inspect(const State& /*state*/) override { return {}; }
  std::string last_words(const State& /*state*/) override { return ""; }
  void prepare_to_arm(const State& /*state*/) override {}
  void announce_reboot(const State& state) override { clock += state.spec.expected.grace; }
  void reboot(Destination /*destination*/) override { ++reboot_requests; }

  void sleep(Duration duration) override {
    exposed([&] { clock += duration; });
  }

  event::Readied ready(const State& state, Recorder& /*recorder*/) override {
    spend(state, settling_time);
    return {};
  }

  std::optional<std::string> hook(const State& /*state*/, const std::string& /*name*/,
                                  const Variables& /*variables*/) override {
    return {};
  }

  [[nodiscard]] std::string identity_of(const std::string& commit) const {
    const auto twin = planted_.twins.find(commit);
    return twin == planted_.twins.end() ? commit : twin->second;
  }

  [[nodiscard]] std::string release_of(const std::string& commit) const {
    return "6.2-" + identity_of(commit);
  }

  std::optional<event::BuildEnded> build(const State& state) override {
    const event::BuildBegan& began = state.boot.open_build.value();
    const std::string& commit = state.evidence.configs.at(began.config).build.value().commit;
    const Kernel kernel{.release = release_of(commit), .image = commit + "/vmlinuz"};
    const bool is_kept = !began.from_scratch && commit_by_image_.contains(kernel.image);
    if (!is_kept) {
      commit_by_image_.erase(kernel.image);
      if (!compile(state)) {
        ++builds_out_of_time;
        return std::nullopt;
      }
      if (planted_.uncompilable.contains(commit)) {
        return event::BuildEnded{"it does not compile"};
      }
      commit_by_image_[kernel.image] = commit;
    }
    return event::BuildEnded{.kernel = kernel, .identity = identity_of(commit), .was_kept = is_kept};
  }

  /// Returns false if the deadline stopped it.
  bool compile(const State& state) {
    spend(state, build_time / 2);
    if (loses_power()) {
      ++builds_cut_off;
      throw PowerCut{};
    }
    return spend(state, build_time / 2);
  }

  /// Goes by what is really running. Boots differ by under 1%, and the last digits make each value unique.
  [[nodiscard]] double next_value() const {
    const auto is_slow = [&](const std::string& cause) { return planted_.slow.contains(cause); };
    const double level = is_slow(running_.commit) || std::ranges::any_of(running_.line, is_slow) ? 150 : 100;
    return level + 0.1 * (boots * 3 % 7) + 1e-6 * static_cast<double>(produced.size());
  }

  Event measure(const State& state, Recorder& recorder) override {
    const std::string& benchmark = state.spec.benchmarks.at(state.boot.open_benchmark.value());
    if (benchmark == "fragile" && is_one_of("crashes", running_.line)) {
      throw PowerCut{};
    }
    // A trial's line is "ro", the config's flags, and the marker.
    const Words flags(running_.line.begin() + 1, running_.line.end() - 1);
    for (int i = 0; i < samples_a_boot; ++i) {
      if (!spend(state, sample_time)) {
        ++benchmarks_out_of_time;
        return event::Stopped{};
      }
      const double value = next_value();
      produced[value] = {running_.commit, flags, boots};
      recorder.record_sample({{{{.benchmark = benchmark, .name = "time"}, value}}});
    }
    return event::BenchmarkEnded{};
  }

  /// "crashes-under-perf" takes the machine down here alone.
  event::ProfileEnded profile(const State& state, std::size_t benchmark, Recorder& /*recorder*/) override {
    if (is_one_of("crashes-under-perf", running_.line)) {
      throw PowerCut{};
    }
    event::ProfileEnded ended{state.boot.trial.value().trial.config, benchmark};
    if (spend(state, 2 * sample_time)) {
      ended.profiles.resize(2);
    } else {
      ended.failure = "the deadline came first";
    }
    return ended;
  }

  std::vector<LogAlarm> keep_kernel_log(const State& /*state*/) override { return {}; }

  bool is_armed() override { return request_; }
  void arrive() override {}

  void arm(const BootRequest& request) override {
    armed_at.push_back(clock);
    exposed([&] { request_ = false; });
    exposed([&] { entry_ = request; });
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

  Planted planted_;
  SimulatedJournal journal_;
  std::map<std::string, std::string> commit_by_image_;
  Running running_;
  std::optional<BootRequest> entry_;
  bool request_ = false;
};

}  // namespace bootsift
