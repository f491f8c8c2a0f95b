#pragma once

#include <variant>

#include "core/kernel/trial_line.hpp"
#include "core/model/build_blame.hpp"
#include "core/model/file_stamp.hpp"
#include "core/model/phase.hpp"
#include "core/model/profile.hpp"
#include "core/model/sample.hpp"
#include "core/search/bisection.hpp"
#include "core/search/evidence.hpp"

namespace bootsift {

/// How long things should take, where anything was known of that.
struct Expectation {
  Duration grace{};
  std::optional<Duration> reboot;
  /// One boot's share, for each benchmark.
  std::vector<std::optional<Duration>> benchmarks;
};

/// For one of several plans that were started together.
struct SharedDeadline {
  /// When the last of them must be home.
  Timestamp end;
  /// The longest that each plan behind this one could take, where that is known.
  std::vector<std::optional<Duration>> later_needs;
};

/// What was fixed at `start`. It holds none of the plan's commands, so that no report can quote one.
struct RunSpec {
  std::string name;
  /// Never `automatic` in a run that has started.
  Method method = Method::automatic;
  Home home;
  LineRecipe recipe;
  std::vector<Config> configs;
  Strings benchmarks;
  MeasureSettings measure;
  int max_reboots = 0;
  /// Random, so that no marker matches one from a state directory that has since been removed.
  std::string token;
  Strings warnings;
  std::optional<BisectSpec> bisect;
  Expectation expected;
  std::optional<Timestamp> not_before;
  std::optional<Timestamp> deadline;
  /// Whoever started it through sudo, and may read it.
  std::optional<unsigned> reader;
  /// As BuildSettings::patience.
  Duration build_patience = 30min;
  /// The benchmarks that may be profiled. None if the run makes no profiles.
  std::vector<std::size_t> profiled;
  Sweeps sweeps;
  std::optional<SharedDeadline> shared_deadline;
};

/// These are the stored format: names and fields may be added, and never changed.
namespace event {

struct Queued {
  RunSpec spec;
};

struct Arrived {
  std::string boot_id;
  std::string release;
  Words line;
  /// The loader still holds a request.
  bool still_armed = false;
};

/// The kernel and its command line have been read back. In a trial with benchmarks the facts follow in
/// Readied.
struct Verified {
  Facts facts;
  std::optional<bool> pti;
  /// How the boot differs from what was armed. Empty if it does not.
  std::string mismatch;
};

/// The config's `setup` has run and the machine has settled.
struct Readied {
  std::string failure;
  /// What the benchmarks will run under.
  std::optional<Verified> found;
};

/// Files that the run's numbers depend on, as they were when first used.
struct Stamped {
  /// The benchmark that runs them. Nothing for kernel images and initrds.
  std::optional<std::size_t> benchmark;
  std::vector<FileStamp> files;
  /// Programs that the plan's own commands make anew, and that are therefore not watched.
  Strings remade;
};

/// A program that the open benchmark runs is no longer the same, so the benchmark stops under every config.
struct ProgramChanged {
  std::string path;
};

struct BenchmarkBegan {
  std::size_t benchmark = 0;
};

/// The open benchmark's `init` has run.
struct Initialised {};

/// Gives a metric the next index.
struct MetricSeen {
  Metric metric;
};

/// One execution of the open benchmark: each metric's index and value.
struct Sampled {
  std::vector<std::pair<std::size_t, double>> values;
  bool is_long = false;
  /// As in Sample.
  std::string complaint;
  /// Of each value, as Reading::resolution. Format 1 has none.
  std::vector<double> resolutions;
};

struct BenchmarkEnded {
  std::string failure;
  Trouble trouble = Trouble::fault;
};

/// The kernel's counters for the open benchmark.
struct Counted {
  Tally tally;
};

/// What this trial's kernel has logged, that its config had not before.
struct Alarmed {
  std::vector<LogAlarm> alarms;
};

struct ProfileBegan {
  std::size_t benchmark = 0;
};

struct ProfileEnded {
  ConfigId config = 0;
  std::size_t benchmark = 0;
  std::string failure;
  /// Two of the same boot, which show how much profiles differ by chance.
  std::vector<Profile> profiles;
  /// In a bisection: the functions that this config's last commit or patch changes.
  Strings touched;
};

/// A signal stopped bootsift, so whatever was open is not to blame.
struct Stopped {};

struct ConfigAdded {
  Config config;
};

struct BuildBegan {
  ConfigId config = 0;
  bool from_scratch = false;
};

/// Of the open build.
struct BuildEnded {
  std::string failure;
  Kernel kernel;
  /// Two builds are the same kernel if they agree in either: what went in, or the bytes that came out.
  std::string identity;
  std::string content;
  bool was_kept = false;
  /// Only a new layout of the config's kernel, so that `identity` and `content` are left out.
  bool is_relink = false;
  BuildBlame blame = BuildBlame::unknown;
  /// From the bad end of a kconfig bisection: how it differs from the good end, now that both are configured.
  std::optional<Strings> differences;
};

struct Arming {
  Trial trial;
  std::string marker;
};

struct Armed {};

/// The config's files went missing or changed, and it was not armed.
struct Withdrawn {
  ConfigId config = 0;
  ConfigStatus status = ConfigStatus::skipped;
  std::string reason;
  /// Building it again would not help: its earlier boots were of another image.
  bool is_final = false;
};

struct RebootRequested {};

struct Warned {
  std::string text;
};

/// What the kernel's log kept of the trial that died. May be empty.
struct LastWords {
  std::string text;
};

struct Paused {
  std::string reason;
  /// Nobody asked for it, so the owner is to be told.
  bool is_failure = false;
};

/// Ends a pause, or opens a closed run again.
struct Continued {
  /// Replaces the old one.
  std::optional<Timestamp> deadline;
  /// For a matrix that had met its goal.
  int more_boots = 0;
};

/// The owner's word on some points of a bisection. With none, it takes back the last.
struct Marked {
  std::vector<Mark> marks;
};

/// No more trials.
struct Concluded {
  Phase phase = Phase::done;
  std::string reason;
  /// Whether to reboot out of a trial before closing.
  bool go_home = true;
};

/// Tidied up: the next run may begin.
struct Closed {};

}  // namespace event

using Event =
    std::variant<event::Queued, event::Arrived, event::Verified, event::Readied, event::BenchmarkBegan,
                 event::Initialised, event::MetricSeen, event::Sampled, event::BenchmarkEnded, event::Stopped,
                 event::Arming, event::Armed, event::Withdrawn, event::RebootRequested, event::Warned,
                 event::ConfigAdded, event::BuildBegan, event::BuildEnded, event::LastWords, event::Paused,
                 event::Continued, event::Concluded, event::Closed, event::Stamped, event::ProgramChanged,
                 event::Marked, event::Counted, event::Alarmed, event::ProfileBegan, event::ProfileEnded>;

}  // namespace bootsift
