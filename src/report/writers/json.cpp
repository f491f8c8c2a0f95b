#include "report/analysis/figures.hpp"
#include "report/writers/json_parts.hpp"

namespace bootsift {
namespace {

ReportJson samples_json(const Results& results, std::size_t config) {
  auto list = ReportJson::array();
  for (const auto& [metric, boots] : results.configs[config].samples) {
    ReportJson entry = metric_json(results.metrics.at(metric));
    entry["judged"] = results.metrics[metric].judged;
    entry["value"] = value_or_null(metric_value(results, config, metric).value);
    entry["boots"] = ReportJson::array();
    for (const auto& boot : boots) {
      ReportJson& stored =
          entry["boots"].emplace_back(ReportJson{{"boot", boot.boot}, {"values", boot.values}});
      if (boot.resolution) {
        stored["resolution"] = *boot.resolution;
      }
      if (boot.is_lone) {
        stored["lone"] = true;
      }
      if (const auto& summary = boot.summary) {
        stored.update({{"mean", summary->mean}, {"se", summary->standard_error}, {"n", summary->runs}});
      }
    }
    list.push_back(std::move(entry));
  }
  return list;
}

ReportJson config_json(const Results& results, std::size_t index) {
  const ConfigResult& config = results.configs[index];
  ReportJson entry = {{"name", config.name},
                      {"kernel", config.kernel},
                      {"flags", config.flags},
                      {"build", text_or_null(config.build)},
                      {"status", spelling(config.status)},
                      {"boots", config.boots},
                      {"pti", value_or_null(config.pti)},
                      {"axes", ReportJson::object()},
                      {"problem", text_or_null(config.problem)},
                      {"broken", config.is_broken},
                      {"last_words", text_or_null(config.last_words)},
                      {"failures", ReportJson::array()},
                      {"vulnerabilities", config.facts.vulnerabilities}};
  for (const auto& [axis, value] : config.axes) {
    entry["axes"][axis] = value;
  }
  for (const auto& failure : config.failures) {
    entry["failures"].push_back(
        {{"benchmark", failure.benchmark}, {"reason", failure.reason}, {"boots", failure.boots}});
  }
  add_config_clues(entry, config);
  // emplace keeps what is there, so no fact can replace one of the config's own keys.
  for (const auto& [name, value] : config.facts.system) {
    entry.emplace(name, value);
  }
  entry.emplace("smt", "unknown");
  entry["samples"] = samples_json(results, index);
  return entry;
}

/// The unjudged metrics, by benchmark.
std::map<std::string, std::vector<ReportJson>> beside_json(const Results& results,
                                                           const PairComparison& pair) {
  std::map<std::string, std::vector<ReportJson>> lists;
  for (const auto& comparison : pair.metrics) {
    if (const Metric& metric = results.metrics[comparison.metric]; !metric.judged) {
      lists[metric.benchmark].push_back({{"metric", metric.name},
                                         {"unit", metric.unit},
                                         {"baseline_value", value_or_null(comparison.reference.value)},
                                         {"value", value_or_null(comparison.config.value)},
                                         {"change_percent", value_or_null(comparison.change_percent)}});
    }
  }
  return lists;
}

ReportJson one_sided_json(const Results& results, ConfigPair pair, const Comparison& comparison) {
  const bool is_baselines = comparison.config.boots == 0;
  ReportJson entry = metric_json(results.metrics[comparison.metric]);
  entry.update({{"config", results.configs[is_baselines ? pair.reference : pair.config].name},
                {"missing_from", results.configs[is_baselines ? pair.config : pair.reference].name},
                {"value", value_or_null((is_baselines ? comparison.reference : comparison.config).value)}});
  return entry;
}

ReportJson comparison_json(const Results& results, const PairComparison& pair, const Comparison& comparison) {
  const Metric& metric = results.metrics[comparison.metric];
  const auto& interval = comparison.interval;
  ReportJson entry = metric_json(metric);
  entry.update({{"baseline", results.configs[pair.pair.reference].name},
                {"config", results.configs[pair.pair.config].name},
                {"baseline_value", value_or_null(comparison.reference.value)},
                {"value", value_or_null(comparison.config.value)},
                {"change_percent", value_or_null(comparison.change_percent)},
                {"interval_percent", interval ? ReportJson{interval->low, interval->high} : ReportJson()},
                {"p_value", value_or_null(comparison.p_value)},
                {"verdict", verdict_name(*comparison.verdict)},
                {"provisional", comparison.provisional},
                {"baseline_boots", comparison.reference.boots},
                {"boots", comparison.config.boots}});
  return entry;
}

ReportJson machine_json(const FleetRun& run) {
  return {{"name", run.label},
          {"host", text_or_null(run.machine.host)},
          {"hardware", text_or_null(run.machine.hardware)},
          {"run", value_or_null(run.run)},
          {"state", spelling(run.state)}};
}

void add_combined(ReportJson& list, const Results& results, const CombinedChange& combined) {
  for (std::size_t index = 0; index < combined.change.metrics.size(); ++index) {
    const Comparison& comparison = combined.change.metrics[index];
    ReportJson& entry = list.emplace_back(comparison_json(results, combined.change, comparison));
    entry.erase("baseline");
    entry.erase("config");
    entry.update({{"subject", combined.subject},
                  {"hardware", combined.hardware},
                  {"machines", combined.machines_by_metric[index]},
                  {"disagree", ReportJson::array()}});
    for (const auto& dissent : combined.dissents) {
      if (dissent.metric == comparison.metric) {
        entry["disagree"].push_back(dissent.machine);
      }
    }
  }
}

void add_machines(ReportJson& report, const ReportInput& input, const Analysis& analysis) {
  report["machines"] = ReportJson::array();
  report["combined"] = ReportJson::array();
  if (analysis.fleet) {
    std::ranges::transform(analysis.fleet->runs, std::back_inserter(report["machines"]), machine_json);
    for (const auto& combined : analysis.fleet->combined) {
      add_combined(report["combined"], input.results, combined);
    }
  } else if (input.run) {
    const MachineLabel machine = machine_of(input.results);
    report["machines"].push_back(machine_json({machine.host, machine, input.run, input.state}));
  }
}

ReportJson named_json(const Named& name) {
  return {
      {"label", name.label}, {"subject", text_or_null(name.subject)}, {"author", text_or_null(name.author)}};
}

ReportJson bisect_json(const Results& results, const BisectSummary& summary) {
  ReportJson bisect = {{"over", spelling(summary.settings.over)},
                       {"outcome", spelling(summary.outcome)},
                       {"confidence", value_or_null(summary.confidence)},
                       {"proved", summary.is_proved},
                       {"revert", summary.revert ? ReportJson(spelling(*summary.revert)) : ReportJson()},
                       {"builds", summary.builds},
                       {"failure_rate", value_or_null(summary.failure_rate)},
                       {"notes", summary.notes},
                       {"replay", text_or_null(replay_log(summary))}};
  for (const auto& [name, change] : {std::pair{"step", summary.step}, {"gap", summary.gap}}) {
    bisect[name + std::string("_percent")] = change ? ReportJson(change->estimate) : ReportJson();
    bisect[name + std::string("_interval_percent")] =
        change ? ReportJson{change->low, change->high} : ReportJson();
  }
  for (const char* const list : {"culprits", "culprit_details", "suspects", "rest", "gradual", "points"}) {
    bisect[list] = ReportJson::array();
  }
  for (const auto& culprit : summary.culprits) {
    bisect["culprits"].push_back(culprit.label);
    bisect["culprit_details"].emplace_back(named_json(culprit))["step_percent"] =
        culprit.step ? ReportJson(culprit.step->estimate) : ReportJson();
  }
  for (const auto& suspect : summary.suspects) {
    bisect["suspects"].emplace_back(named_json(suspect))["probability"] = value_or_null(suspect.probability);
  }
  for (const auto& [from, to] : summary.rest) {
    bisect["rest"].push_back({{"from", from}, {"to", to}});
  }
  for (const auto& [from, to] : summary.gradual) {
    bisect["gradual"].push_back({{"from", from}, {"to", to}});
  }
  for (const auto& point : summary.points) {
    bisect["points"]
        .emplace_back(named_json(point.name))
        .update({{"config", results.configs.at(point.config).name},
                 {"status", spelling(point.status)},
                 {"boots", point.boots},
                 {"failures", point.failures},
                 {"why_bad", text_or_null(point.why_bad)},
                 {"value", value_or_null(point.value)},
                 {"bad", value_or_null(point.on_bad_side)}});
  }
  return bisect;
}

}  // namespace

std::string json_report(const ReportInput& input, const Analysis& analysis) {
  const Results& results = input.results;
  ReportJson report = {{"format", json_report_format},
                       {"name", input.name},
                       {"run", value_or_null(input.run)},
                       {"state", spelling(input.state)},
                       {"reason", text_or_null(input.reason)},
                       {"method", input.method ? ReportJson(spelling(*input.method)) : ReportJson()},
                       {"boots", input.boots},
                       {"started", unix_time_or_null(input.started)},
                       {"ended", unix_time_or_null(input.ended)},
                       {"margin_percent", input.design.margin_percent},
                       {"boot_noise_percent", input.design.boot_noise_percent},
                       {"looks", input.design.looks},
                       {"planned_looks", input.design.planned_looks},
                       {"metrics", ReportJson::array()},
                       {"configs", ReportJson::array()},
                       {"comparisons", ReportJson::array()},
                       {"more_comparisons", ReportJson::array()},
                       {"one_sided", ReportJson::array()},
                       {"summary", ReportJson::array()},
                       {"warnings", analysis.warnings}};
  for (const auto& metric : results.metrics) {
    report["metrics"].emplace_back(metric_json(metric))["judged"] = metric.judged;
  }
  for (std::size_t i = 0; i < results.configs.size(); ++i) {
    report["configs"].push_back(config_json(results, i));
  }
  for (std::size_t index = 0; index < analysis.pairs.size(); ++index) {
    const PairComparison& pair = analysis.pairs[index];
    const bool is_planned = index < analysis.planned_pairs;
    auto beside = beside_json(results, pair);
    for (const auto& comparison : pair.metrics) {
      if (comparison.verdict) {
        ReportJson& entry = report[is_planned ? "comparisons" : "more_comparisons"].emplace_back(
            comparison_json(results, pair, comparison));
        entry["beside"] = beside[results.metrics[comparison.metric].benchmark];
        if (analysis.fleet) {
          entry["machine"] = analysis.fleet->run_with(pair.pair.config).label;
        }
      } else if (is_planned && is_one_sided(results, comparison)) {
        report["one_sided"].push_back(one_sided_json(results, pair.pair, comparison));
      }
    }
    if (is_planned) {
      report["summary"].push_back({{"baseline", results.configs[pair.pair.reference].name},
                                   {"config", results.configs[pair.pair.config].name},
                                   {"geomean_ratio", value_or_null(pair.geomean_ratio)}});
    }
  }
  add_report_clues(report, input, analysis);
  add_machines(report, input, analysis);
  if (input.bisect) {
    report["bisect"] = bisect_json(results, *input.bisect);
  }
  return json_text(report);
}

}  // namespace bootsift
