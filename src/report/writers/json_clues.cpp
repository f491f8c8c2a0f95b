#include "report/writers/json_parts.hpp"

namespace bootsift {
namespace {

ReportJson side_json(const ProfileSide& side) {
  return {{"user_percent", side.split.user},
          {"kernel_percent", side.split.kernel},
          {"idle_percent", side.split.idle},
          {"samples", side.samples},
          {"folded", side.files}};
}

ReportJson profile_json(const ProfileDifference& profile) {
  ReportJson entry{{"benchmark", profile.benchmark},
                   {"metric", profile.metric},
                   {"baseline", profile.reference.config},
                   {"config", profile.config.config},
                   {"problem", text_or_null(profile.problem)},
                   {"event", text_or_null(profile.event)},
                   {"total", profile.total},
                   {"functions", ReportJson::array()},
                   {"before", side_json(profile.reference)},
                   {"after", side_json(profile.config)}};
  for (const auto& change : profile.functions) {
    entry["functions"].push_back({{"name", change.function.name},
                                  {"module", change.function.module},
                                  {"in_kernel", change.function.is_kernel},
                                  {"before", change.before},
                                  {"after", change.after},
                                  {"touched", change.is_touched}});
  }
  return entry;
}

ReportJson cost_json(const Results& results, const MitigationCost& cost) {
  return {{"name", cost.name},
          {"config", results.configs[cost.config].name},
          {"saved_percent", value_or_null(cost.saved_percent)},
          {"shown", cost.is_shown},
          {"exposed", cost.exposed}};
}

ReportJson ranking_json(const Results& results, const MitigationRanking& ranking) {
  ReportJson entry{{"baseline", results.configs[ranking.baseline].name},
                   {"ranking", ReportJson::array()},
                   {"all_off", cost_json(results, ranking.whole)},
                   {"parts_percent", value_or_null(ranking.parts_percent)},
                   {"additivity", spelling(ranking.additivity)}};
  for (const auto& part : ranking.parts) {
    entry["ranking"].push_back(cost_json(results, part));
  }
  return entry;
}

}  // namespace

void add_config_clues(ReportJson& entry, const ConfigResult& config) {
  entry["sysctls"] = config.sysctls;
  entry["counters"] = ReportJson::array();
  for (const auto& [benchmark, tallies] : config.tallies) {
    for (const auto& tally : tallies) {
      auto counts = ReportJson::object();
      for (const auto& [counter, count] : tally.counts) {
        counts[spelling(counter)] = count;
      }
      entry["counters"].push_back({{"benchmark", benchmark},
                                   {"boot", tally.boot},
                                   {"executions", tally.executions},
                                   {"seconds", tally.seconds},
                                   {"counts", counts}});
    }
  }
  entry["kernel_log"] = ReportJson::array();
  for (const auto& alarm : config.alarms) {
    entry["kernel_log"].push_back({{"text", alarm.text}, {"signature", alarm.signature}});
  }
}

void add_report_clues(ReportJson& report, const ReportInput& input, const Analysis& analysis) {
  const auto& configs = input.results.configs;
  for (const char* const list : {"new_in_kernel_log", "profiles", "moved", "mitigations", "sweeps"}) {
    report[list] = ReportJson::array();
  }
  for (const auto& alarm : analysis.alarms) {
    Strings names;
    for (const std::size_t config : alarm.configs) {
      names.push_back(configs[config].name);
    }
    report["new_in_kernel_log"].push_back({{"text", alarm.text}, {"configs", names}});
  }
  for (const auto& profile : input.profiles) {
    report["profiles"].push_back(profile_json(profile));
  }
  for (const auto& counter : analysis.counters) {
    report["moved"].push_back({{"benchmark", counter.benchmark},
                               {"counter", counter.name},
                               {"unit", counter.unit},
                               {"baseline", configs[counter.pair.reference].name},
                               {"config", configs[counter.pair.config].name},
                               {"baseline_value", counter.from},
                               {"value", counter.to}});
  }
  for (const auto& ranking : analysis.mitigations) {
    report["mitigations"].push_back(ranking_json(input.results, ranking));
  }
  for (const auto& [benchmark, point] : input.results.sweeps) {
    report["sweeps"].push_back({{"benchmark", benchmark},
                                {"family", point.family},
                                {"param", point.param},
                                {"value", point.value},
                                {"place", point.place}});
  }
}

}  // namespace bootsift
