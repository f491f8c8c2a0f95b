#include "run/queue/benchmark_turn.hpp"

#include <unistd.h>

#include "core/base/error.hpp"
#include "core/kernel/touched_functions.hpp"
#include "core/state/forecast.hpp"
#include "core/state/variables.hpp"
#include "machine/bench/tuning.hpp"
#include "machine/kbuild/repository.hpp"
#include "machine/probes/counters.hpp"
#include "machine/probes/disturbance.hpp"
#include "machine/profile/profiler.hpp"
#include "run/queue/inspection.hpp"
#include "run/store/run_files.hpp"

namespace bootsift {
namespace {

/// A benchmark's name as a file name. The number keeps two apart that differ only in punctuation.
std::string folder_name(const std::string& name, std::size_t index) {
  std::string folder = name.substr(0, 60);
  std::ranges::replace_if(folder, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return fmt::format("{}-{}", index + 1, folder);
}

/// Leaves a benchmark's session before a sample is recorded under a label that no longer holds.
struct LabelBroken {
  Event event;
  std::string reason;
};

bool is_where_test_passes(const State& state) {
  const bool seeks_improvement = state.spec.bisect && state.spec.bisect->settings.seeks_improvement;
  return trial_config(state).role == (seeks_improvement ? Role::bad_end : Role::good_end);
}

bool sets_sysctls(const Config& config) {
  return !config.sysctls.empty() || std::ranges::any_of(config.flags, [](const std::string& flag) {
    return flag.starts_with("sysctl");
  });
}

}  // namespace

Variables benchmark_context(const Machine& machine, const State& state) {
  Variables variables = run_variables(state);
  if (!machine.is_real()) {
    variables["BOOTSIFT_ROOT"] = machine.path("/").string();
  }
  return variables;
}

BenchmarkTurn::BenchmarkTurn(const Machine& machine, const StoredPlan& plan, const State& state,
                             std::size_t benchmark, Recorder& recorder, std::optional<double> service_start)
    : machine_(machine),
      plan_(plan),
      state_(state),
      index_(benchmark),
      benchmark_(plan.benchmarks.at(benchmark)),
      recorder_(recorder),
      directory_(run_directory(machine, state.id)),
      folder_(folder_name(benchmark_.name, benchmark)),
      programs_(plan, state, benchmark, recorder),
      prepares_(!(benchmark_.init + benchmark_.setup + benchmark_.prepare).empty()) {
  const auto taken = state.boot.samples.find(index_);
  const auto is_long = state.is_long.find(index_);
  session_ = {
      .origin = plan.origin,
      .variables = benchmark_context(machine, state),
      .logs = boot_output(directory_, state.reboots) / folder_,
      .scratch = make_scratch(directory_, folder_, state.spec.reader),
      .keep = make_keep(directory_, fmt::format("boot-{}-{}", state.reboots, folder_), state.spec.reader),
      .needs_init = !state.initialised_benchmarks.contains(index_),
      .samples_taken = taken == state.boot.samples.end() ? 0 : taken->second,
      .is_long = is_long == state.is_long.end() ? std::nullopt : std::optional(is_long->second),
      .known_metrics = state.evidence.results.metrics,
      .words_file = directory_ / "output" / "units" / folder_,
      .test_should_pass = is_where_test_passes(state),
      .cpus = state.spec.measure.tuning.cpus,
      .time_limit = time_available(state, wall_clock())};
  if (service_start) {
    session_.variables["BOOTSIFT_UPTIME"] = fmt::format("{}", *service_start);
  }
  programs_.begin_preparing();
}

// Most benchmarks keep nothing, and rmdir leaves whatever is not empty.
BenchmarkTurn::~BenchmarkTurn() {
  ::rmdir(session_.keep.c_str());
  ::rmdir(session_.keep.parent_path().c_str());
}

void BenchmarkTurn::check_label() {
  if (const auto file = programs_.changed_file()) {
    throw LabelBroken{event::ProgramChanged{*file}, *file + " changed during the run"};
  }
  // The benchmark's `setup` or a hook can override a sysctl too.
  const Config& config = trial_config(state_);
  if (const auto fault = sets_sysctls(config) ? setting_not_in_force(machine_, config) : std::nullopt) {
    throw LabelBroken{event::BenchmarkEnded{*fault, Trouble::mismatch}, *fault};
  }
}

void BenchmarkTurn::before_execution() {
  if (std::exchange(prepares_, !benchmark_.prepare.empty())) {
    programs_.end_preparing();
  }
  check_label();
  drop_caches(machine_, state_.spec.measure.tuning);
}

Event BenchmarkTurn::measure() {
  Tally tally{.boot = state_.reboots};
  std::optional<CounterMeter> counters;
  Counts counts;
  double seconds = 0;
  session_.before_execution = [&] {
    before_execution();
    counters.emplace(machine_);
  };
  session_.after_execution = [&](const Outcome& outcome) {
    seconds = outcome.elapsed;
    counts = counters.value().counts(seconds);
  };
  session_.on_initialised = [&] { recorder_.record(event::Initialised{}); };
  session_.on_sample = [&](const Sample& sample) {
    check_label();
    recorder_.record_sample(sample);
    add_execution(tally, counts, seconds);
    programs_.begin_preparing();
  };
  const Tuned tuned(machine_, state_.spec.measure.tuning);
  const DisturbanceMeter meter(machine_);
  SessionFailure failure;
  try {
    failure = run_session(benchmark_, session_).value_or(SessionFailure{});
  } catch (const LabelBroken& broken) {
    return broken.event;
  }
  if (!tally.counts.empty() && !benchmark_.probe) {
    recorder_.record(event::Counted{tally});
  }
  for (const auto& disturbance : meter.disturbances()) {
    recorder_.record(event::Warned{fmt::format("under {}, {}", trial_config(state_).name, disturbance)});
  }
  if (failure.trouble == Trouble::deadline) {
    return event::Stopped{};
  }
  return event::BenchmarkEnded{failure.reason, failure.trouble};
}

double BenchmarkTurn::execution_seconds() const {
  const auto& tallies = state_.evidence.results.configs.at(trial_config(state_).id).tallies;
  if (!tallies.contains(benchmark_.name)) {
    return 0;
  }
  const Tally& latest = tallies.at(benchmark_.name).back();
  return latest.seconds / latest.executions;
}

Strings BenchmarkTurn::touched() const {
  const Config& config = trial_config(state_);
  const auto& bisect = state_.spec.bisect;
  if (!bisect || config.point.size() != 1) {
    return {};
  }
  try {
    if (bisect->settings.over == Over::commits) {
      return touched_functions(Repository(plan_.build.repo).diff_of(config.build.value().commit));
    }
    if (bisect->settings.over == Over::patches) {
      return touched_functions(
          read_file(directory_ / "inputs" / bisect->candidates.patches.at(config.point[0])));
    }
  } catch (const Error&) {
    return {};  // The profile is of use without the marks.
  }
  return {};
}

event::ProfileEnded BenchmarkTurn::profile() {
  // More would make the run's state slow to read. The files have them all.
  constexpr std::size_t most_stored_stacks = 600;
  event::ProfileEnded ended{.config = trial_config(state_).id, .benchmark = index_};
  const auto time_left = [&] { return time_available(state_, wall_clock()); };
  Profiler profiler(machine_,
                    {plan_.origin.env.at("PATH"), directory_ / "output" / "perf.data", execution_seconds()});
  session_.before_sampling = [&] { profiler.start(time_left()); };
  session_.before_execution = [&] {
    before_execution();
    profiler.before_execution();
  };
  session_.after_execution = [&](const Outcome& outcome) { profiler.after_execution(outcome); };
  session_.on_sample = [&](const Sample& sample) {
    profiler.keep(sample);
    programs_.begin_preparing();
  };
  session_.wants_sample = [&] { return profiler.wants_more(); };
  session_.after_sampling = [&] { profiler.stop(time_left()); };
  try {
    const Tuned tuned(machine_, state_.spec.measure.tuning);
    if (const auto failure = run_session(benchmark_, session_)) {
      throw Error(
          "{}", failure->trouble == Trouble::deadline ? "the deadline came first" : "it " + failure->reason);
    }
    make_private_directory(directory_ / "profiles", state_.spec.reader);
    for (Profile& profile : profiler.profiles(time_left())) {
      profile.file =
          fmt::format("profiles/boot-{}-{}-{}.folded", state_.reboots, folder_, ended.profiles.size() + 1);
      write_file(directory_ / profile.file, folded_text(profile));
      ended.profiles.push_back(with_few_stacks(profile, most_stored_stacks));
    }
    ended.touched = touched();
  } catch (const LabelBroken& broken) {
    ended.failure = broken.reason;
  } catch (const Error& error) {
    ended.failure = error.what();
  }
  return ended;
}

}  // namespace bootsift
