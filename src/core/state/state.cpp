#include "core/state/state.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/error.hpp"
#include "core/kernel/pti.hpp"
#include "core/state/arrival.hpp"
#include "core/state/bookkeeping.hpp"
#include "core/state/builds.hpp"
#include "core/state/forecast.hpp"
#include "core/state/observations.hpp"
#include "core/state/profiling.hpp"

namespace bootsift {
namespace {

template <typename Part>
Part& expected(std::optional<Part>& part) {
  if (!part) {
    throw Error("an event is out of place");
  }
  return *part;
}

void notice_changed_facts(State& state, const Facts& facts) {
  for (const char* const name : {"microcode", "governor", "turbo", "packages", "power", "firmware"}) {
    const auto fact = facts.system.find(name);
    if (fact == facts.system.end()) {
      continue;
    }
    if (const std::string& first = state.steady_facts.insert(*fact).first->second; first != fact->second) {
      add_once(state.warnings,
               fmt::format("'{}' differs between boots: {} in the first, and {} later. That may account for "
                           "some of the change",
                           name, first, fact->second));
    }
  }
}

void note_alarms(ConfigResult& config, const std::vector<LogAlarm>& alarms) {
  for (const auto& alarm : alarms) {
    if (std::ranges::count(config.alarms, alarm.signature, &LogAlarm::signature) == 0) {
      config.alarms.push_back(alarm);
    }
  }
}

struct Fold {
  State& state;

  [[nodiscard]] ConfigId config() const { return expected(state.boot.trial).trial.config; }
  [[nodiscard]] std::size_t benchmark() const { return expected(state.boot.open_benchmark); }
  [[nodiscard]] ConfigResult& result() const { return state.evidence.results.configs.at(config()); }
  [[nodiscard]] Attempts& attempts() const {
    return state.evidence.progress.at(config()).benchmarks.at(benchmark());
  }

  /// The time since the last call.
  [[nodiscard]] Duration lap() const {
    return state.latest - std::exchange(state.timing.since, state.latest);
  }
  void start_lap() const { state.timing.since = state.latest; }

  void abandon_trial(ConfigStatus status, const std::string& reason) const {
    if (state.boot.is_profiling()) {
      abandon_profiles(state, reason);
      return;
    }
    retire_config(state, config(), status, reason);
    state.boot.trial.reset();
  }

  void take_findings(const event::Verified& found) const {
    if (!found.mismatch.empty()) {
      abandon_trial(ConfigStatus::mismatch, found.mismatch);
      return;
    }
    result().kernel = state.boot.release;
    if (found.facts.system.empty() || state.boot.is_profiling()) {
      return;
    }
    notice_changed_facts(state, found.facts);
    result().facts = found.facts;
    result().pti = found.pti;
    if (const auto requested = pti_requested(state.boot.line);
        requested && found.pti && requested != found.pti) {
      add_once(state.warnings,
               fmt::format("{}: its flags ask for PTI {}, but PTI was really {}", result().name,
                           *requested ? "on" : "off", *found.pti ? "on" : "off"));
    }
  }

  void set_given_up(std::size_t benchmark, bool given_up) const {
    for (auto& progress : state.evidence.progress) {
      progress.benchmarks.at(benchmark).given_up = given_up;
    }
  }

  void operator()(const event::Queued& queued) const {
    state.spec = queued.spec;
    state.queued = state.latest;
    state.warnings = queued.spec.warnings;
    state.evidence.results.sweeps = queued.spec.sweeps;
    state.deadline = queued.spec.deadline;
    state.goal = make_goal(queued.spec.measure, queued.spec.benchmarks);
    for (const auto& each : queued.spec.configs) {
      add_config(state, each);
    }
  }

  void operator()(const event::Arrived& arrival) const {
    if (!state.started) {
      state.started = state.latest;
      if (state.spec.shared_deadline && state.deadline && state.deadline == state.spec.deadline) {
        state.deadline = std::min(*state.deadline, end_of_share(*state.spec.shared_deadline, state.latest));
      }
    }
    apply_arrival(state, arrival);
  }

  void operator()(const event::Verified& verified) const {
    state.boot.verified = true;
    start_lap();
    take_findings(verified);
    if (state.boot.trial && !state.boot.is_profiling()) {
      state.last_booted = config();
      Kernel& kernel = state.evidence.configs.at(config()).kernel;
      kernel.is_layout_spent = !kernel.layout.empty();
      observe_boot(state, config(), true);
    }
  }

  void operator()(const event::Readied& readied) const {
    state.boot.readied = true;
    state.timing.settling.add(lap());
    if (!readied.failure.empty()) {
      result().is_broken = result().is_broken || !state.boot.is_profiling();
      abandon_trial(ConfigStatus::skipped, readied.failure);
    } else if (readied.found) {
      take_findings(*readied.found);
    }
  }

  void operator()(const event::Stamped& stamped) const {
    WatchedFiles& watched = stamped.benchmark ? state.programs[*stamped.benchmark] : state.kernel_files;
    for (const auto& file : stamped.files) {
      watched.stamps[file.path] = file;
    }
    watched.remade.insert(stamped.remade.begin(), stamped.remade.end());
  }

  void operator()(const event::ProgramChanged& changed) const {
    const std::string reason = fmt::format(
        "{} changed during the run, so {} was stopped: its later numbers would not belong with the earlier "
        "ones. Put it back and run `bootsift continue`, or start the plan again.",
        changed.path, state.spec.benchmarks.at(benchmark()));
    if (state.spec.bisect) {
      conclude(state, {Phase::failed, reason});
      return;
    }
    state.programs[benchmark()].has_changed = true;
    set_given_up(benchmark(), true);
    state.boot.ended_benchmarks.insert(benchmark());
    state.boot.open_benchmark.reset();
    state.failures.push_back(reason);
    add_once(state.warnings, reason);
  }

  void operator()(const event::BenchmarkBegan& began) const {
    state.boot.restarts = state.boot.open_benchmark ? state.boot.restarts + 1 : 0;
    state.boot.open_benchmark = began.benchmark;
    start_lap();
    state.setbacks.at(config()).died_idle = 0;
  }

  void operator()(const event::Initialised& /*event*/) const {
    state.initialised_benchmarks.insert(benchmark());
  }

  void operator()(const event::MetricSeen& seen) const {
    state.evidence.results.metrics.push_back(seen.metric);
  }

  void operator()(const event::Sampled& sampled) const {
    if (!sampled.complaint.empty()) {
      state.setbacks.at(config()).why_bad = "the test " + sampled.complaint;
    }
    state.is_long.try_emplace(benchmark(), sampled.is_long);
    if (state.boot.samples.empty()) {
      result().status = ConfigStatus::measured;
      ++result().boots;
    }
    if (++state.boot.samples[benchmark()] == 1) {
      ++attempts().boots;
      ++attempts().fruitful;
    }
    for (std::size_t i = 0; i < sampled.values.size(); ++i) {
      const auto [metric, value] = sampled.values[i];
      if (metric >= state.evidence.results.metrics.size()) {
        throw Error("a sample has no metric");
      }
      auto& boots = result().samples[metric];
      if (boots.empty() || boots.back().boot != state.reboots) {
        boots.push_back({state.reboots});
      }
      boots.back().values.push_back(value);
      const double resolution = i < sampled.resolutions.size() ? sampled.resolutions[i] : 0;
      boots.back().resolution = std::min(resolution, boots.back().resolution.value_or(resolution));
    }
  }

  void operator()(const event::BenchmarkEnded& ended) const {
    if (ended.trouble == Trouble::mismatch) {
      state.boot.open_benchmark.reset();
      abandon_trial(ConfigStatus::mismatch, ended.failure);
      return;
    }
    attempts().crashes = 0;
    if (!state.boot.samples.contains(benchmark())) {
      ++attempts().boots;  // The first sample counts the boot otherwise.
    }
    if (!ended.failure.empty()) {
      note_benchmark_failure(state, config(), benchmark(), ended.failure);
    }
    state.timing.benchmarks[benchmark()].add(lap());
    state.boot.ended_benchmarks.insert(benchmark());
    state.boot.open_benchmark.reset();
    observe_benchmark(state, config(), ended);
  }

  void operator()(const event::Counted& counted) const {
    result().tallies[state.spec.benchmarks.at(benchmark())].push_back(counted.tally);
  }

  void operator()(const event::Alarmed& alarmed) const { note_alarms(result(), alarmed.alarms); }

  void operator()(const event::ProfileBegan& began) const {
    ++state.profiling.tries[{config(), began.benchmark}];
  }

  void operator()(const event::ProfileEnded& ended) const { apply_profile_end(state, ended); }

  void operator()(const event::Stopped& /*event*/) const {
    state.boot.open_benchmark.reset();
    state.boot.open_build.reset();
  }

  void operator()(const event::ConfigAdded& added) const { add_config(state, added.config); }

  void operator()(const event::BuildBegan& began) const {
    if (const auto cut_off = std::exchange(state.boot.open_build, began)) {
      note_cut_build(state, *cut_off);
    }
    state.boot.trial.reset();
    start_lap();
  }

  void operator()(const event::BuildEnded& ended) const {
    const event::BuildBegan build = expected(state.boot.open_build);
    state.boot.open_build.reset();
    if (ended.failure.empty() && !ended.was_kept) {
      (ended.is_relink ? state.timing.relink : state.timing.build).add(lap());
    }
    apply_build_end(state, build, ended);
  }

  void operator()(const event::Arming& arming) const {
    ++state.armings;
    if (arming.trial.purpose == Purpose::profile) {
      ++state.profiling.armings[arming.trial.config];
    }
    state.last_trial = arming.trial;
    state.boot.trial.reset();
    state.pending = {arming};
  }

  void operator()(const event::Armed& /*event*/) const { expected(state.pending).is_armed = true; }

  void operator()(const event::Withdrawn& withdrawn) const {
    Config& lost = state.evidence.configs.at(withdrawn.config);
    if (has_kept_kernel(lost) && !withdrawn.is_final) {
      lost.kernel.image.clear();  // As after `clean`: it is built again.
    } else {
      retire_config(state, withdrawn.config, withdrawn.status, withdrawn.reason);
    }
  }

  void operator()(const event::RebootRequested& /*event*/) const {
    ++state.boot.reboot_requests;
    start_lap();
  }

  void operator()(const event::Warned& warned) const { add_once(state.warnings, warned.text); }

  void operator()(const event::LastWords& words) const {
    if (!words.text.empty()) {
      ConfigResult& lost = state.evidence.results.configs.at(expected(state.lost_trial).trial.config);
      lost.last_words = words.text;
      note_alarms(lost, log_alarms(words.text));
    }
    state.lost_trial.reset();
  }

  void operator()(const event::Paused& paused) const {
    state.phase = Phase::paused;
    state.pause_reason = paused.reason;
    if (paused.is_failure) {
      state.failures.push_back(paused.reason + ". Mend that, and run `bootsift continue`.");
    }
    state.pending.reset();
    (*this)(event::Stopped{});
  }

  void operator()(const event::Continued& continued) const {
    // A deadline that is over, or that ended the run, does not bind its next night.
    if (continued.deadline || state.closed || state.deadline < state.latest) {
      state.deadline = continued.deadline;
    }
    if (continued.more_boots > 0) {
      state.goal = extend_goal(state.goal, state.evidence, continued.more_boots);
      add_once(state.warnings,
               "boots were added after the results had been seen. Each such extension raises the chance of "
               "a false alarm above the usual 5%");
    }
    if (std::exchange(state.closed, false)) {
      state.conclusion.reset();
      state.was_continued = true;
      state.one_shot_stuck = false;
      state.reboots_before_cap = state.reboots;
      state.initialised_benchmarks.clear();
      state.last_trial = {};
      state.profiling.armings.clear();
      state.profiling.tries.clear();
      std::erase_if(state.profiling.ended, [](const auto& side) { return !side.second.failure.empty(); });
      for (auto& [stopped, programs] : state.programs) {
        if (std::exchange(programs.has_changed, false)) {
          set_given_up(stopped, false);
        }
      }
    }
    state.phase = Phase::running;
    state.pause_reason.clear();
    state.outage.reset();
    state.is_starting = true;
    state.pending.reset();
    state.boot.reboot_requests = 0;
  }

  void operator()(const event::Marked& marked) const {
    auto& marks = state.evidence.marks;
    if (!marked.marks.empty()) {
      marks.push_back(marked.marks);
    } else if (!marks.empty()) {
      marks.pop_back();
    }
  }

  void operator()(const event::Concluded& conclusion) const { conclude(state, conclusion); }

  void operator()(const event::Closed& /*event*/) const {
    state.closed = true;
    state.phase = expected(state.conclusion).phase;
  }
};

}  // namespace

void apply(State& state, const Event& event, Timestamp time) {
  if (state.phase == Phase::running && time < state.latest - 1min) {
    add_once(state.warnings,
             "the clock jumped back during the run. No measurement depends on it, but dates do");
  }
  // A warning from the last hook, or a mark, may come after the run's end, and does not move it.
  const bool is_afterword =
      std::holds_alternative<event::Warned>(event) || std::holds_alternative<event::Marked>(event);
  if (!state.closed || !is_afterword) {
    state.latest = time;
  }
  std::visit(Fold{state}, event);
}

Words armed_line(const State& state, const event::Arming& arming) {
  return trial_line(state.spec.recipe, state.evidence.configs.at(arming.trial.config).flags, arming.marker);
}

std::string next_marker(const State& state) {
  return fmt::format("{}-{}-{}", state.id, state.armings + 1, state.spec.token);
}

std::optional<int> run_of_marker(std::string_view marker) {
  const auto number = to_integer(marker.substr(0, marker.find('-')));
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

}  // namespace bootsift
