#pragma once

#include "core/base/clock.hpp"
#include "core/base/spelling.hpp"
#include "core/kernel/sysctl.hpp"
#include "core/kernel/words.hpp"
#include "core/model/better.hpp"
#include "core/model/sweep.hpp"

namespace bootsift {

/// How to find a number in a benchmark's output.
struct MetricRule {
  /// Here and in `unit`, {NAME} stands for what a group captured. Each name is a metric of its own.
  std::string name;
  std::string regex;
  std::string unit;
  Better better = Better::higher;
  /// Matches a heading, whose groups hold for the matches that follow it.
  std::string section;
  /// The unit of the printed number, where the output does not say.
  std::string printed_in;
  /// "." or ",". Empty for whichever fits.
  std::string decimal;
  bool optional = false;
  bool judged = true;
};

/// A program that a benchmark's commands run.
struct Requirement {
  /// A name or a path. {NAME} stands for a parameter.
  std::string program;
  std::string package;
  /// Where to get a program that has no package.
  std::string from;
  /// Globs of where it may be installed off the PATH.
  Strings directories;
};

/// A built-in that reads the machine, and puts no load on it.
enum class Probe { boot_time, kernel_log, idle_power };
template <>
inline constexpr auto spellings<Probe> = spelt_as("boot-time", "kernel-log", "idle-power");

struct Benchmark {
  std::string name;
  std::string description;
  std::string command;
  /// With none, the command is timed.
  std::vector<MetricRule> metrics;
  std::string init;
  std::string setup;
  std::string ready;
  std::string prepare;
  std::string teardown;
  /// For each of the commands above, except `ready`.
  Duration timeout = 1h;
  Duration ready_timeout = 1min;
  std::optional<int> samples;
  std::optional<int> warmup;
  std::string user;
  Variables env;
  /// Each reaches the commands as BOOTSIFT_PARAM_NAME.
  Variables params;
  /// A bisection's `test`: its exit status is the result.
  bool is_test = false;
  /// Output that matches one of these gives no sample.
  Strings errors;
  std::vector<Requirement> requirements;
  /// Parameters that must not be empty.
  Strings required_params;
  /// A bisection's metric. Output without it gives no sample.
  std::string deciding_metric;
  std::optional<Probe> probe;
  std::optional<SweepPoint> sweep;
};

/// A kernel as the plan names it: a release, a glob, "running", "latest", "all", a path, or a revision to
/// build.
struct KernelPattern {
  std::string text = "running";
  /// "FILE:LINE", for errors that only show once the machine has been looked at.
  std::string where;
  /// Packages that make one kernel together with `text`, as written.
  Strings more_packages;
  /// For an image: the directory that holds its modules, as written.
  std::string modules;
};

/// The `kconfig` key.
struct KconfigRequest {
  /// A whole .config: a path, or "running". Empty in a row that starts from that of [build].
  std::string base;
  /// To lay over it, in order: lines of a .config, and paths of fragments.
  Strings additions;
};

/// The revision that stands for HEAD with its uncommitted changes.
constexpr std::string_view worktree_ref = "worktree";

/// A kernel to build: its revision, and what is to differ from [build].
struct BuildRequest {
  KernelPattern ref;
  /// Revisions.
  Strings reverts;
  /// Files, each a diff or a mailbox.
  Strings patches;
  KconfigRequest kconfig;
  /// One kernel for every prefix of the series.
  bool each_patch = false;
};

/// An item of [matrix] kernels, or what a [[config]] row says of its kernel.
struct KernelChoice {
  std::string name;
  /// Unused if there is a `build`.
  KernelPattern kernel;
  std::optional<BuildRequest> build;
};

struct AxisValue {
  std::string label;
  Words flags;
  std::optional<Sysctl> sysctl;
};

struct Axis {
  std::string name;
  std::vector<AxisValue> values;
};

/// The axis of `mitigations = "each"`. Its labels are these two, and the name of each switch.
constexpr std::string_view mitigation_axis = "mitigations turned off";
constexpr std::string_view no_mitigation_off = "none";
constexpr std::string_view all_mitigations_off = "all";

struct Matrix {
  std::vector<KernelChoice> kernels;
  std::vector<Axis> axes;
  /// "FILE:LINE" of `mitigations = "each"`, whose axis is added once the machine has been looked at.
  std::optional<std::string> each_mitigation;
};

struct ConfigRow {
  KernelChoice choice;
  Words flags;
  /// Replaces the kernel's own. An empty list boots without one.
  std::optional<Strings> initrds;
  std::string setup;
};

/// Each is in force only while a benchmark runs.
struct Tuning {
  std::string governor;
  std::optional<bool> turbo;
  std::vector<int> cpus;
  bool drop_caches = false;
};

struct MeasureSettings {
  /// For each config. Nothing means "auto": as many as the doubt calls for, up to `max_boots`.
  std::optional<int> boots;
  int max_boots = 20;
  /// The benchmarks whose doubt is a reason to boot again; all, if empty.
  Strings decide;
  Tuning tuning;
  Duration settle = 2min;
  std::optional<int> max_reboots;
  bool hold_timers = true;
  double margin_percent = 2;
  /// A time of day or a length of time, which `start` fixes.
  std::string deadline;
  /// Nothing means "auto": wherever perf works.
  std::optional<bool> profile;
};

/// Which loader makes the next boot a trial.
enum class Method { automatic, grub, bls, systemd_boot, kexec, grub_default, command, efi, tryboot };
template <>
inline constexpr auto spellings<Method> =
    spelt_as("auto", "grub", "bls", "systemd-boot", "kexec", "grub-default", "command", "efi", "tryboot");

/// What runs `bootsift resume` after a boot. With `none`, the owner's own start-up does.
enum class ServiceChoice { automatic, systemd, init, none };
template <>
inline constexpr auto spellings<ServiceChoice> = spelt_as("auto", "systemd", "init", "none");

struct BootSettings {
  Method method = Method::automatic;
  std::string arm;
  std::string disarm;
  std::string armed;
  std::string reboot;
  ServiceChoice service = ServiceChoice::automatic;
  Duration grace = 30s;
  /// Seconds from a panic to the reboot.
  int panic = 10;
  /// Replaces the built-in safety flags.
  std::optional<Words> safety_flags;
  bool unchecked_flags = false;
  /// Someone is there to type a passphrase, so no boot has a time limit.
  bool attended = false;
  /// From the start of a trial's kernel until bootsift must be running.
  Duration timeout = 10min;
  bool watchdog = true;
  Duration watchdog_timeout = 2min;
  /// GRUB commands, each as its words, that start a watchdog before the trial's kernel.
  std::vector<Strings> watchdog_start;
  /// Stops that watchdog, where the kernel has no driver to feed it through.
  std::string watchdog_stop;

  /// The trial stays the default until bootsift runs, so nothing may reboot a trial that fails.
  [[nodiscard]] bool arms_through_firmware() const {
    return method == Method::systemd_boot || method == Method::efi;
  }
  [[nodiscard]] bool moves_default() const { return method == Method::grub_default; }
  [[nodiscard]] bool limits_boot_time() const { return !attended && !moves_default(); }
};

/// What tells bad from good.
enum class Signal { metric, test, boot, hand };
template <>
inline constexpr auto spellings<Signal> = spelt_as("metric", "test", "boot", "hand");

/// What a bisection searches.
enum class Over { commits, kconfig, flags, kernels, patches };
template <>
inline constexpr auto spellings<Over> = spelt_as("commits", "kconfig", "flags", "kernels", "patches");

struct BisectSettings {
  Over over = Over::commits;
  KernelPattern good;
  KernelPattern bad;
  Strings paths;
  /// Over patches: the files of the series, which `bad` names.
  Strings series;
  /// Over kernels: what may lie between the ends, in place of the installed kernels.
  std::vector<KernelPattern> candidates;
  KernelPattern kernel;
  Words flags;
  Signal signal = Signal::boot;
  /// Of the plan's one benchmark.
  std::string metric;
  bool ignores_benchmarks = false;
  double confidence = 0.99;
  bool seeks_improvement = false;
  bool timeout_is_bad = true;
  /// Whether to revert the culprit on the bad end, and test that too.
  bool reverts = false;
};

/// What the owner already knows of a history. Each text is a revision or, for `skip` and `suspects`, may be a
/// range. A suspect may also be a path.
struct Steering {
  std::vector<KernelPattern> good;
  std::vector<KernelPattern> bad;
  std::vector<KernelPattern> skip;
  std::vector<KernelPattern> suspects;
};

struct BuildSettings {
  std::string repo;
  std::string configure;
  std::string command;
  std::string post;
  bool initrd = true;
  std::optional<int> jobs;
  Duration timeout = 12h;
  Variables env;
  /// Build only the modules in use, and no needless debug information.
  bool trim = false;
  /// Link a kernel anew for each measured boot. By default the built-in build does, and a `command` does not.
  std::optional<bool> layouts;
  /// Where to compile, as ssh takes it. Empty for this machine.
  std::string host;
  Strings ssh{"ssh"};
  /// Whose keys and settings ssh uses: whoever ran `start` through sudo. Empty for bootsift's own user.
  std::string ssh_user;
  /// How long to keep trying a builder that is away.
  Duration patience = 30min;
};

struct Hooks {
  /// By name: before_reboot and so on.
  std::map<std::string, std::string> commands;
  Duration timeout = 2min;
};

/// What a plan's commands need from the moment of `start`, in order to work after a reboot.
struct Origin {
  std::string directory;
  /// PATH and HOME, then the plan's `env`.
  Variables env;
};

/// A plan as it was written. `start` turns it into a RunSpec and a StoredPlan.
struct Plan {
  std::string name;
  Origin origin;
  std::optional<Matrix> matrix;
  /// Words to drop from the home command line.
  Words remove;
  std::vector<ConfigRow> rows;
  std::optional<BisectSettings> bisect;
  Steering steering;
  BuildSettings build;
  /// Those of [build], for every kernel that is built.
  KconfigRequest kconfig{.base = "running"};
  Strings patches;
  MeasureSettings measure;
  std::vector<Benchmark> benchmarks;
  BootSettings boot;
  Hooks hooks;
};

}  // namespace bootsift
