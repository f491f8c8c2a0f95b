#include <algorithm>

#include "core/base/error.hpp"
#include "report/analysis/analysis.hpp"
#include "report/readers/json_readers.hpp"

namespace bootsift {
namespace {

/// A count or a time, held to a range in which no sum of them overflows.
std::optional<std::int64_t> whole_field(const Json& object, const char* key, double most) {
  const auto number = optional_field<double>(object, key);
  if (number && (*number < 0 || *number > most)) {
    throw InputError("'{}' is {}, which is out of range. Make the report anew.", key, *number);
  }
  return number ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
}

int count_field(const Json& object, const char* key) {
  return static_cast<int>(whole_field(object, key, 2e6).value_or(0));
}

std::optional<Timestamp> time_field(const Json& object, const char* key) {
  const auto seconds = whole_field(object, key, 1e11);
  return seconds ? std::optional(Timestamp(std::chrono::seconds(*seconds))) : std::nullopt;
}

Phase phase_field(const Json& report) {
  const auto phase = from_spelling<Phase>(text_field(report, "state"));
  if (!phase) {
    throw InputError("its 'state' is none that a run can have. Make the report anew.");
  }
  return *phase;
}

Metric own_metric(const Json& entry) {
  return {entry.at("benchmark"), entry.at("metric"), entry.at("unit"),
          entry.at("better") == "higher" ? Better::higher : Better::lower, entry.at("judged")};
}

void read_own_samples(const Json& entry, std::size_t config, Collector& results) {
  const Metric named = own_metric(entry);
  const std::size_t metric = results.metric(named);
  for (const auto& stored : entry.at("boots")) {
    BootSamples boot{count_field(stored, "boot")};
    stored.at("values").get_to(boot.values);
    boot.is_lone = optional_field<bool>(stored, "lone").value_or(false);
    boot.resolution = optional_field<double>(stored, "resolution");
    if (stored.contains("mean")) {
      boot.summary = {stored.at("mean"), stored.at("se"), count_field(stored, "n")};
    }
    if (boot.values.empty()) {
      throw InputError("a boot has no values. Make the report anew.");
    }
    scale_boot(boot, results.factor(named));
    // A report of an earlier release can have one boot's samples under two units.
    BootSamples& gathered = results.boot(config, metric, boot.boot);
    boot.values.insert(boot.values.begin(), gathered.values.begin(), gathered.values.end());
    gathered = std::move(boot);
  }
}

/// A list that the reports of earlier releases lack.
Json list_field(const Json& object, const char* key) { return object.value(key, Json::array()); }

void read_config_clues(const Json& entry, ConfigResult& config) {
  config.sysctls = text_field(entry, "sysctls");
  for (const auto& stored : list_field(entry, "counters")) {
    Tally tally{count_field(stored, "boot"), count_field(stored, "executions"), stored.at("seconds")};
    for (const auto& [name, count] : stored.at("counts").items()) {
      if (const auto counter = from_spelling<Counter>(name)) {
        tally.counts[*counter] = count;
      }
    }
    config.tallies[stored.at("benchmark")].push_back(tally);
  }
  for (const auto& alarm : list_field(entry, "kernel_log")) {
    config.alarms.push_back({alarm.at("signature"), alarm.at("text")});
  }
}

ProfileSide own_profile_side(const Json& entry, const char* name, const char* key, const Results& results) {
  const Json& side = entry.at(key);
  if (std::ranges::count(results.configs, entry.at(name).get<std::string>(), &ConfigResult::name) == 0) {
    throw InputError("a profile is of a config that it does not hold. Make the report anew.");
  }
  return {entry.at(name),
          {side.at("user_percent"), side.at("kernel_percent"), side.at("idle_percent")},
          count_field(side, "samples"),
          side.at("folded").get<Strings>()};
}

/// Without its flame graph, which the JSON report does not hold.
ProfileDifference own_profile(const Json& entry, const Results& results) {
  ProfileDifference profile{.benchmark = entry.at("benchmark"),
                            .metric = entry.at("metric"),
                            .reference = own_profile_side(entry, "baseline", "before", results),
                            .config = own_profile_side(entry, "config", "after", results),
                            .problem = text_field(entry, "problem"),
                            .event = text_field(entry, "event"),
                            .total = entry.at("total")};
  for (const auto& change : entry.at("functions")) {
    profile.functions.push_back({{change.at("name"), change.at("module"), change.at("in_kernel")},
                                 change.at("before"),
                                 change.at("after"),
                                 change.at("touched")});
  }
  return profile;
}

void read_own_config(const Json& entry, Collector& results) {
  const std::size_t index = results.config(entry.at("name"));
  ConfigResult& config = results.at(index);
  config.kernel = text_field(entry, "kernel");
  config.flags = text_field(entry, "flags");
  config.build = text_field(entry, "build");
  config.problem = text_field(entry, "problem");
  config.last_words = text_field(entry, "last_words");
  config.boots = count_field(entry, "boots");
  config.pti = optional_field<bool>(entry, "pti");
  const auto status = from_spelling<ConfigStatus>(text_field(entry, "status"));
  if (status && status != ConfigStatus::pending) {
    config.status = *status;
  }
  config.is_broken =
      optional_field<bool>(entry, "broken").value_or(config.status == ConfigStatus::failed_to_boot);
  for (const auto& [axis, value] : entry.at("axes").items()) {
    config.axes.emplace_back(axis, value.get<std::string>());
  }
  for (const auto& failure : entry.at("failures")) {
    config.failures.push_back({failure.at("benchmark"), failure.at("reason"), count_field(failure, "boots")});
  }
  read_config_clues(entry, config);
  entry.at("vulnerabilities").get_to(config.facts.vulnerabilities);
  for (const auto& [name, value] : entry.items()) {
    if (value.is_string() && !is_one_of(name, {"name", "kernel", "flags", "build", "status", "problem",
                                               "last_words", "sysctls"})) {
      config.facts.system[name] = value.get<std::string>();
    }
  }
  if (config.facts.system == std::map<std::string, std::string>{{"smt", "unknown"}}) {
    config.facts.system.clear();
  }
  for (const auto& samples : entry.at("samples")) {
    read_own_samples(samples, index, results);
  }
}

}  // namespace

void read_own_report(const Json& report, Collector& results) {
  if (report.at("format") != json_report_format) {
    throw InputError("it is a report of another format than {}. Use a newer bootsift.", json_report_format);
  }
  if (list_field(report, "machines").size() > 1) {
    throw InputError("it is a comparison of several machines or runs. Give the report of each instead.");
  }
  ReportInput& input = results.input();
  input.name = text_field(report, "name");
  input.run = report.at("run").is_null() ? std::nullopt : std::optional(count_field(report, "run"));
  input.state = phase_field(report);
  input.reason = text_field(report, "reason");
  input.method = from_spelling<Method>(text_field(report, "method"));
  input.boots = count_field(report, "boots");
  input.started = time_field(report, "started");
  input.ended = time_field(report, "ended");
  report.at("warnings").get_to(input.warnings);
  input.design = checked_design(report.at("margin_percent"), report.at("looks").get<std::vector<double>>(),
                                count_field(report, "planned_looks"));
  if (const auto noise = optional_field<double>(report, "boot_noise_percent")) {
    input.design.boot_noise_percent = checked_boot_noise(*noise);
  }
  // In this order, which may not be that of the first config's samples.
  for (const auto& entry : report.at("metrics")) {
    results.metric(own_metric(entry));
  }
  for (const auto& config : report.at("configs")) {
    read_own_config(config, results);
  }
  for (const auto& entry : list_field(report, "profiles")) {
    input.profiles.push_back(own_profile(entry, input.results));
  }
  for (const auto& point : list_field(report, "sweeps")) {
    input.results.sweeps[point.at("benchmark")] = {point.at("family"), point.at("param"), point.at("value"),
                                                   static_cast<std::size_t>(count_field(point, "place"))};
  }
}

}  // namespace bootsift
