#include "machine/profile/profiler.hpp"

#include <unistd.h>

#include <cmath>
#include <thread>

#include "core/base/error.hpp"
#include "machine/profile/perf_script.hpp"

namespace bootsift {
namespace {

/// For both profiles together.
constexpr double least_seconds = 4;

Command perf_command(const std::string& search_path, const Strings& arguments) {
  Command command = tool({"perf"});
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  command.environment["PATH"] = search_path + ":" + system_search_path();
  command.environment["PERF_CONFIG"] = "/dev/null";
  command.uninterruptible = false;
  return command;
}

/// The CPU's own PMU lists the event for cycles. A guest that is given none lists nothing.
bool has_pmu(const Machine& machine) {
  const std::string sources = "/sys/bus/event_source/devices/";
  return std::ranges::any_of(machine.list(sources), [&](const std::string& name) {
    return machine.has(sources + name + "/events/cpu-cycles") ||
           machine.has(sources + name + "/events/cpu_cycles");
  });
}

/// Lower for long executions and many CPUs, so that perf's file stays at some tens of megabytes. It is odd,
/// so as not to keep step with the kernel's tick.
long frequency_for(double execution_seconds) {
  constexpr double most_samples = 200'000;
  const double cpu_seconds =
      std::max(1U, std::thread::hardware_concurrency()) * std::max(least_seconds, 3 * execution_seconds);
  return std::lround(std::clamp(most_samples / cpu_seconds, 1.0, 997.0)) | 1;
}

std::string in_one_line(std::string_view printed) {
  constexpr std::size_t longest = 200;
  return printable(join(split(printed), " ").substr(0, longest));
}

}  // namespace

std::optional<std::string> why_perf_fails(const std::string& search_path) {
  const Strings system_wide{"stat", "--all-cpus", "--event", "cpu-clock", "--", "true"};
  const Command command = perf_command(search_path, ::geteuid() == 0 ? system_wide : Strings{"--version"});
  if (!find_program("perf", command.environment.at("PATH"))) {
    return "perf is not installed (package linux-perf)";
  }
  const Outcome outcome = run(command);
  return outcome.succeeded() ? std::nullopt : std::optional("perf " + outcome.describe());
}

Profiler::Profiler(const Machine& machine, Settings settings)
    : settings_(std::move(settings)), event_(has_pmu(machine) ? "cycles" : "cpu-clock") {}

Profiler::~Profiler() { ::unlink(settings_.data.c_str()); }

Command Profiler::perf(const Strings& arguments) const {
  return perf_command(settings_.search_path, arguments);
}

void Profiler::start(Duration limit) {
  remove_file(settings_.data);
  // perf starts its command once it is recording, and stops when that ends.
  recorder_.emplace(perf({"record", "--all-cpus", "-g", "--event", event_, "--freq",
                          std::to_string(frequency_for(settings_.execution_seconds)), "--clockid",
                          "monotonic", "--no-buildid-cache", "--output", settings_.data.string(), "--",
                          "/bin/sh", "-c", "echo bootsift-is-recording; read -r line; exit 0"}));
  if (!recorder_->wait_for("bootsift-is-recording\n", std::min<Duration>(limit, 5min))) {
    throw Error("perf did not start: {}", in_one_line(recorder_->printed()));
  }
  recording_ = {};
}

// perf records the CPUs that this runs on, under `--root` too.
void Profiler::before_execution() { before_ = read_cpu_time(Machine()); }

void Profiler::after_execution(const Outcome& outcome) {
  after_ = read_cpu_time(Machine());
  const double end = std::chrono::duration<double>(outcome.ended.time_since_epoch()).count();
  last_ = {end - outcome.elapsed, end};
}

void Profiler::keep(const Sample& sample) {
  constexpr double ticks_a_second = 100;
  Profile& profile = profiles_[windows_.size() % profiles_.size()];
  windows_.push_back(last_);
  ++profile.executions;
  profile.seconds += last_.end - last_.start;
  profile.user_seconds += (after_.user - before_.user) / ticks_a_second;
  profile.kernel_seconds += (after_.kernel - before_.kernel) / ticks_a_second;
  profile.idle_seconds += std::max(0.0, after_.idle - before_.idle) / ticks_a_second;
  for (const auto& reading : sample.readings) {
    double& mean = profile.values[reading.metric.name];
    mean += (reading.value - mean) / profile.executions;
  }
}

bool Profiler::wants_more() const {
  // A short command may have a long `prepare`.
  constexpr Duration longest = 20s;
  const bool has_enough =
      profiles_[0].seconds + profiles_[1].seconds >= least_seconds || recording_.elapsed() >= longest;
  return windows_.empty() || windows_.size() % profiles_.size() != 0 || !has_enough;
}

void Profiler::stop(Duration limit) {
  if (!recorder_.value().finish(std::min<Duration>(limit, 10min))) {
    throw Error("perf did not finish in time");
  }
}

std::vector<Profile> Profiler::profiles(Duration limit) {
  std::vector<StackCounter> counters(profiles_.size());
  std::string event = event_;
  PerfScriptReader reader([&](const PerfSample& sample) {
    // perf falls back to cpu-clock by itself where it cannot have cycles.
    event = sample.event;
    const auto window = std::ranges::lower_bound(windows_, sample.time, {}, &Window::end);
    if (window != windows_.end() && sample.time >= window->start && !sample.is_idle) {
      const std::size_t which = (window - windows_.begin()) % profiles_.size();
      counters[which].add(sample.frames, sample.period);
      ++profiles_[which].samples;
    }
  });
  Command script = perf({"script", "--input", settings_.data.string(), "--fields", perf_script_fields,
                         "--kallsyms", "/proc/kallsyms", "--no-inline"});
  script.timeout = std::min<Duration>(limit, 30min);
  script.on_output = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::output) {
      reader.take(bytes);
    }
  };
  run_checked(script, "perf script");
  reader.finish();
  for (std::size_t which = 0; which < profiles_.size(); ++which) {
    profiles_[which].event = event;
    counters[which].fill(profiles_[which]);
  }
  return profiles_;
}

}  // namespace bootsift
