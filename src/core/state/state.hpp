#pragma once

// A run, as a state machine that survives a reboot or a power cut at any moment.
//
// Terms. *Home* is the machine's default boot entry. A *trial* is one boot of a config under test. To *arm*
// is to ask the boot loader to boot a trial once; the loader forgets the request as it obeys it, so that the
// boot after any trial is home. A trial's command line has a *marker*, `bootsift.trial=...`, that no other
// boot has.
//
// Three pure functions and one loop:
//   apply()      (here) folds one event into the State. The events are all that is stored, so a process that
//                starts after a reboot replays them and knows what the last one knew.
//   next_step()  (step.hpp) says what to do, from the State and from the boot that this is.
//   Bisection and choose_in_matrix() (core/search) say which config to boot next.
//   drive()      (loop.hpp) takes steps. It alone acts on the machine, and only through Host.
//
// One trial, in events: Arming, Armed, RebootRequested; then, after the reboot, Arrived, Verified, Readied,
// and for each benchmark BenchmarkBegan, Sampled..., BenchmarkEnded. The next trial is armed from this one.
// A trial whose purpose is a profile has ProfileBegan and ProfileEnded in their place (profiling.hpp).
// After the last come Concluded, a reboot home, Arrived and Closed.
//
// What always holds:
//   - An intent is stored before its action, and its result after. An intent with no result shows what was
//     under way when the machine went down, and is how blame is found (arrival.cpp).
//   - Every step is safe to repeat, since a power cut may fall between an action and its record.
//   - A sample is recorded only in a boot whose marker, kernel and flags have been read back.
//   - A crash cannot be told from a power cut, so nothing is blamed until it has happened twice in a row.
//   - A run is `done` only once the machine is home, and its reports are saved before it is closed.

#include <set>

#include "core/search/adaptive.hpp"
#include "core/state/events.hpp"
#include "core/state/timing.hpp"

namespace bootsift {

/// The boot that the run last arrived in.
struct CurrentBoot {
  std::string id;
  std::string release;
  Words line;
  /// Set while this boot is the armed trial and has measuring left to do.
  std::optional<event::Arming> trial;
  bool verified = false;
  bool readied = false;
  std::optional<std::size_t> open_benchmark;
  std::optional<event::BuildBegan> open_build;
  /// Times that bootsift itself died under the open benchmark.
  int restarts = 0;
  std::set<std::size_t> ended_benchmarks;
  /// By benchmark.
  std::map<std::size_t, int> samples;
  int reboot_requests = 0;

  /// Booted as a trial, of this run or not, and so not home.
  [[nodiscard]] bool is_marked() const { return last_value(line, marker_name).has_value(); }
  [[nodiscard]] bool is_profiling() const { return trial && trial->trial.purpose == Purpose::profile; }
};

/// The request in the loader.
struct PendingTrial {
  event::Arming arming;
  bool is_armed = false;
};

/// Boots in a row that went wrong, for one config.
struct Setbacks {
  int never_arrived = 0;
  int died_idle = 0;
  /// For a bisection: boots in a row that gave no value, and all the boots that counted as failing.
  int faults = 0;
  int bad_verdicts = 0;
  /// What made the latest of those fail.
  std::string why_bad;
};

struct BuildRecord {
  /// Tries that were cut off, or failed for an unknown reason. After one, it is built at home and from
  /// scratch.
  int failures = 0;
  bool is_unbuildable = false;
  bool was_compiled = false;
  std::string identity;
  std::string content;
  /// An earlier config that is the same kernel.
  std::optional<std::size_t> twin;
  bool was_observed = false;
  /// Images that it has been given, the first included.
  int layouts = 0;
};

/// The builder has been away at every try since `since`.
struct Outage {
  Timestamp since;
  Timestamp last_try;
  std::string reason;
  /// A trial kernel may be what cannot reach it.
  bool was_tried_at_home = false;
};

/// Files that must stay the same for as long as numbers are pooled.
struct WatchedFiles {
  /// By path.
  std::map<std::string, FileStamp> stamps;
  std::set<std::string> remade;
  bool has_changed = false;
};

struct Profiling {
  /// A config and a benchmark.
  using Side = std::pair<ConfigId, std::size_t>;
  std::map<Side, event::ProfileEnded> ended;
  std::map<Side, int> tries;
  /// By config.
  std::map<ConfigId, int> armings;
};

/// A fold over one run's events, and nothing else.
struct State {
  int id = 0;
  RunSpec spec;
  Phase phase = Phase::queued;
  Evidence evidence;
  Goal goal;
  /// By benchmark, once it has given a sample.
  std::map<std::size_t, bool> is_long;
  /// What the first trial found, of the facts that should not change.
  std::map<std::string, std::string> steady_facts;
  std::vector<Setbacks> setbacks;
  std::set<std::size_t> initialised_benchmarks;
  /// By config.
  std::map<std::size_t, BuildRecord> builds;
  /// Failures that a build from scratch, at home, has repeated. The next such is believed at once.
  std::set<std::string> confirmed_build_failures;
  std::optional<Outage> outage;
  WatchedFiles kernel_files;
  /// By benchmark.
  std::map<std::size_t, WatchedFiles> programs;
  Profiling profiling;

  CurrentBoot boot;
  /// The next arrival follows no reboot of this run's, and so proves nothing.
  bool is_starting = true;
  std::optional<PendingTrial> pending;
  /// The latest that was armed, and the latest config that booted as it should.
  Trial last_trial;
  std::optional<ConfigId> last_booted;
  int reboots = 0;
  int armings = 0;
  /// The cap counts from here: each `continue` of a closed run gets a full allowance.
  int reboots_before_cap = 0;
  /// A trial that died, until its last words have been kept.
  std::optional<event::Arming> lost_trial;
  std::string pause_reason;

  std::optional<event::Concluded> conclusion;
  bool one_shot_stuck = false;
  bool closed = false;
  bool was_continued = false;

  Strings warnings;
  /// Each thing that went wrong, in order.
  Strings failures;
  Timestamp queued;
  std::optional<Timestamp> started;
  Timestamp latest;
  std::optional<Timestamp> deadline;
  Timing timing;
};

/// Throws an Error for an event that cannot follow the ones before: the store is damaged.
void apply(State& state, const Event& event, Timestamp time);

inline bool is_judged_by_hand(const State& state) {
  return state.spec.bisect && state.spec.bisect->settings.signal == Signal::hand;
}

/// The words that the loader was, or is to be, given.
Words armed_line(const State& state, const event::Arming& arming);

/// A marker begins with the number of its run.
std::string next_marker(const State& state);
std::optional<int> run_of_marker(std::string_view marker);

}  // namespace bootsift
