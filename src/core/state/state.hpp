#pragma once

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
};

struct BuildRecord {
  /// Tries that failed or were cut off. After the first, it is built at home and from scratch.
  int failures = 0;
  bool is_unbuildable = false;
  bool was_compiled = false;
  std::string identity;
  /// An earlier config that is the same kernel.
  std::optional<std::size_t> twin;
  bool was_observed = false;
};

/// Files that must stay the same for as long as numbers are pooled.
struct WatchedFiles {
  /// By path.
  std::map<std::string, FileStamp> stamps;
  std::set<std::string> remade;
  bool has_changed = false;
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
  WatchedFiles kernel_files;
  /// By benchmark.
  std::map<std::size_t, WatchedFiles> programs;

  CurrentBoot boot;
  /// The next arrival follows no reboot of this run's, and so proves nothing.
  bool is_starting = true;
  std::optional<PendingTrial> pending;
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

  Strings warnings;
  /// Each thing that went wrong, in order.
  Strings failures;
  std::optional<Timestamp> started;
  Timestamp latest;
  std::optional<Timestamp> deadline;
  Timing timing;
};

/// Throws an Error for an event that cannot follow the ones before: the store is damaged.
void apply(State& state, const Event& event, Timestamp time);

/// The words that the loader was, or is to be, given.
Words armed_line(const State& state, const event::Arming& arming);

/// A marker begins with the number of its run.
std::string next_marker(const State& state);
std::optional<int> run_of_marker(std::string_view marker);

}  // namespace bootsift
