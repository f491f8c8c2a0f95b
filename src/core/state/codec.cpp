#include "core/state/codec.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& from) { to = from ? json(*from) : json(); }
  static void from_json(const json& from, std::optional<Value>& to) {
    to = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
  }
};

template <>
struct nlohmann::adl_serializer<bootsift::Duration> {
  static void to_json(json& to, bootsift::Duration from) { to = from.count(); }
  static void from_json(const json& from, bootsift::Duration& to) {
    to = bootsift::Duration(from.get<std::int64_t>());
  }
};

template <>
struct nlohmann::adl_serializer<bootsift::Timestamp> {
  static void to_json(json& to, bootsift::Timestamp from) { to = from.time_since_epoch(); }
  static void from_json(const json& from, bootsift::Timestamp& to) {
    to = bootsift::Timestamp(from.get<bootsift::Duration>());
  }
};

template <bootsift::Spelt Enum>
struct nlohmann::adl_serializer<Enum> {
  static void to_json(json& to, Enum from) { to = bootsift::spelling(from); }
  static void from_json(const json& from, Enum& to) {
    to = bootsift::from_spelling<Enum>(from.get<std::string>()).value();
  }
};

// Every field of each struct is listed: tests/unit/core/state/codec_test.cpp counts them.
#define STORED NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

#include "core/base/error.hpp"

namespace bootsift {

STORED(MetricRule, name, regex, unit, better, section, printed_in, decimal, optional, judged)
STORED(SweepPoint, family, param, value, place)
STORED(Requirement, program, package, from, directories)
STORED(Benchmark, name, description, command, metrics, init, setup, ready, prepare, teardown, timeout,
       ready_timeout, samples, warmup, user, env, params, errors, requirements, required_params,
       deciding_metric, is_test, probe, sweep)
STORED(Tuning, governor, turbo, cpus, drop_caches)
STORED(MeasureSettings, boots, max_boots, decide, tuning, settle, max_reboots, hold_timers, margin_percent,
       deadline, profile)
STORED(BuildSettings, repo, configure, command, post, initrd, jobs, timeout, env, trim, layouts, host, ssh,
       ssh_user, patience)
STORED(BootSettings, method, arm, disarm, armed, reboot, service, grace, panic, safety_flags, unchecked_flags,
       attended, timeout, watchdog, watchdog_timeout, watchdog_start, watchdog_stop)
STORED(Hooks, commands, timeout)
STORED(Origin, directory, env)
STORED(StoredPlan, origin, boot, build, benchmarks, setups, hooks)
STORED(Ticket, origin, boot)

STORED(ReadyMade, packaging, paths, modules, digest)
STORED(Kernel, release, image, initrds, fingerprint, ready_made, layout, is_layout_spent)
STORED(BuildSpec, label, commit, reverts, kconfig, options, tried_options, patches, modules_in_use)
STORED(Sysctl, path, value, source)
STORED(Config, id, role, name, kernel, flags, axes, build, point, reverted, sysctls)
STORED(KernelPattern, text, where, more_packages, modules)
STORED(BisectSettings, over, good, bad, paths, series, candidates, kernel, flags, signal, metric,
       ignores_benchmarks, confidence, seeks_improvement, timeout_is_bad, reverts)
STORED(Candidates, labels, parents, outside_parents, merges_with_good_end, subjects, authors, merge_bases,
       bad_end_is_filtered, displaced, kernels, patches)
STORED(Mark, point, kind)
STORED(BisectSpec, settings, candidates, marks, favourites, seed)
STORED(Expectation, grace, reboot, benchmarks)
STORED(Home, release, line, uses_modules)
STORED(FileStamp, path, status, digest)
STORED(LineRecipe, inherited, safety, varied)
STORED(SharedDeadline, end, later_needs)
STORED(RunSpec, name, method, home, recipe, configs, benchmarks, measure, max_reboots, token, warnings,
       bisect, deadline, expected, not_before, reader, build_patience, profiled, sweeps, shared_deadline)
STORED(Facts, system, vulnerabilities)
STORED(Metric, benchmark, name, unit, better, judged)
STORED(Trial, config, benchmarks, commits_to, purpose, reverted)
STORED(Progress, run, phase, is_closed, boots, boots_expected, time_left, started, deadline, fits,
       awaits_mark, queued, ended)
STORED(Tally, boot, executions, seconds, counts)
STORED(LogAlarm, signature, text)
STORED(Function, name, module, is_kernel)
STORED(Stack, frames, weight)
STORED(Profile, event, functions, stacks, samples, executions, seconds, values, user_seconds, kernel_seconds,
       idle_seconds, file)

namespace event {
STORED(Queued, spec)
STORED(Arrived, boot_id, release, line, still_armed)
STORED(Verified, facts, pti, mismatch)
STORED(Readied, failure, found)
STORED(Stamped, benchmark, files, remade)
STORED(ProgramChanged, path)
STORED(BenchmarkBegan, benchmark)
STORED(MetricSeen, metric)
STORED(Sampled, values, is_long, resolutions, complaint)
STORED(BenchmarkEnded, failure, trouble)
STORED(ConfigAdded, config)
STORED(BuildBegan, config, from_scratch)
STORED(BuildEnded, failure, kernel, identity, content, was_kept, is_relink, blame, differences)
STORED(Continued, deadline, more_boots)
STORED(Arming, trial, marker)
STORED(Withdrawn, config, status, reason, is_final)
STORED(Warned, text)
STORED(LastWords, text)
STORED(Marked, marks)
STORED(Counted, tally)
STORED(Alarmed, alarms)
STORED(ProfileBegan, benchmark)
STORED(ProfileEnded, config, benchmark, failure, profiles, touched)
STORED(Paused, reason, is_failure)
STORED(Concluded, phase, reason, go_home)
}  // namespace event

namespace {

struct EventKind {
  std::string_view name;
  Event blank;
};

const std::vector<EventKind>& event_kinds() {
  static const std::vector<EventKind> kinds{
      {"sampled", event::Sampled{}},
      {"queued", event::Queued{}},
      {"arrived", event::Arrived{}},
      {"verified", event::Verified{}},
      {"readied", event::Readied{}},
      {"benchmark-began", event::BenchmarkBegan{}},
      {"initialised", event::Initialised{}},
      {"metric-seen", event::MetricSeen{}},
      {"benchmark-ended", event::BenchmarkEnded{}},
      {"stopped", event::Stopped{}},
      {"config-added", event::ConfigAdded{}},
      {"build-began", event::BuildBegan{}},
      {"build-ended", event::BuildEnded{}},
      {"arming", event::Arming{}},
      {"armed", event::Armed{}},
      {"withdrawn", event::Withdrawn{}},
      {"reboot-requested", event::RebootRequested{}},
      {"warned", event::Warned{}},
      {"last-words", event::LastWords{}},
      {"paused", event::Paused{}},
      {"continued", event::Continued{}},
      {"concluded", event::Concluded{}},
      {"closed", event::Closed{}},
      {"stamped", event::Stamped{}},
      {"program-changed", event::ProgramChanged{}},
      {"marked", event::Marked{}},
      {"counted", event::Counted{}},
      {"alarmed", event::Alarmed{}},
      {"profile-began", event::ProfileBegan{}},
      {"profile-ended", event::ProfileEnded{}},
  };
  return kinds;
}

std::string stored_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Format 1 had no roles: a bisection's ends were its first two configs, and only a bisection added any.
/// The options of an added one were those that it was trying.
void fill_in_roles(Event& event, const nlohmann::json& stored) {
  if (auto* const added = std::get_if<event::ConfigAdded>(&event);
      added != nullptr && !stored.at("config").contains("role")) {
    Config& config = added->config;
    config.role = Role::search_point;
    if (config.build) {
      config.build->tried_options = std::exchange(config.build->options, {});
    }
  }
  auto* const queued = std::get_if<event::Queued>(&event);
  if (queued != nullptr && queued->spec.bisect && !stored.at("spec").at("configs").at(0).contains("role")) {
    queued->spec.configs.at(0).role = Role::good_end;
    queued->spec.configs.at(1).role = Role::bad_end;
  }
}

/// Format 1 had the [[config]] rows in place of `setups`. They were the last of the run's configs.
void fill_in_setups(StoredPlan& plan, const nlohmann::json& rows, const RunSpec& spec) {
  ConfigId config = spec.configs.size() - rows.size();
  for (const auto& row : rows) {
    if (const auto setup = row.at("setup").get<std::string>(); !setup.empty()) {
      plan.setups[config] = setup;
    }
    ++config;
  }
}

}  // namespace

std::string_view event_name(const Event& event) {
  const auto same_type = [&](const EventKind& kind) { return kind.blank.index() == event.index(); };
  return event_kinds().at(std::ranges::find_if(event_kinds(), same_type) - event_kinds().begin()).name;
}

std::string encode_event(const Event& event) {
  return std::visit(
      []<typename Kind>(const Kind& fields) -> std::string {
        if constexpr (std::is_empty_v<Kind>) {
          return "{}";
        } else {
          return stored_text(fields);
        }
      },
      event);
}

Event decode_event(std::string_view name, std::string_view text) {
  const auto kind = std::ranges::find(event_kinds(), name, &EventKind::name);
  if (kind == event_kinds().end()) {
    throw Error("unknown event '{}'", name);
  }
  const auto stored = nlohmann::json::parse(text);
  Event event = kind->blank;
  std::visit(
      [&]<typename Kind>(Kind& fields) {
        if constexpr (!std::is_empty_v<Kind>) {
          stored.get_to(fields);
        }
      },
      event);
  fill_in_roles(event, stored);
  return event;
}

std::string encode_progress(const Progress& progress) { return stored_text(progress); }
Progress decode_progress(std::string_view text) { return nlohmann::json::parse(text).get<Progress>(); }

std::string encode_plan(const StoredPlan& plan) { return stored_text(plan); }

StoredPlan decode_plan(std::string_view text, const RunSpec& spec) {
  const auto stored = nlohmann::json::parse(text);
  auto plan = stored.get<StoredPlan>();
  if (stored.contains("rows")) {
    fill_in_setups(plan, stored.at("rows"), spec);
  }
  return plan;
}

std::string encode_ticket(const Ticket& ticket) { return stored_text(ticket); }
Ticket decode_ticket(std::string_view text) { return nlohmann::json::parse(text).get<Ticket>(); }

}  // namespace bootsift
