#include "report/progress/bisect_from_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/analysis/analysis.hpp"

namespace bootsift {
namespace {

Named candidate_name(const Candidates& candidates, std::uint32_t index) {
  const bool is_commit = index < candidates.subjects.size();
  return {candidates.labels.at(index), is_commit ? candidates.subjects[index] : "",
          is_commit ? candidates.authors.at(index) : ""};
}

Named point_name(const State& state, const Point& point) {
  const BisectSpec& spec = *state.spec.bisect;
  const auto& configs = state.evidence.configs;
  if (spec.is_history() && !point.empty()) {
    return candidate_name(spec.candidates, point[0]);
  }
  const auto known = std::ranges::find(configs, point, &Config::point);
  const Config config = known != configs.end() ? *known : config_at(spec, state.evidence.good_end(), point);
  return {spec.settings.over == Over::commits ? config.build.value().commit : config.name};
}

BisectOutcome outcome_of(const BisectAnswer& answer) {
  switch (answer.outcome) {
    case BisectAnswer::Outcome::found:
      return BisectOutcome::found;
    case BisectAnswer::Outcome::range:
      return BisectOutcome::range;
    case BisectAnswer::Outcome::no_regression:
      return BisectOutcome::no_regression;
    case BisectAnswer::Outcome::inconclusive:
      break;
  }
  return BisectOutcome::inconclusive;
}

PointStatus point_status(const State& state, std::size_t config) {
  if (const auto build = state.builds.find(config); build != state.builds.end()) {
    if (build->second.is_unbuildable) {
      return PointStatus::unbuildable;
    }
    if (build->second.twin) {
      return PointStatus::duplicate;
    }
  }
  switch (state.evidence.results.configs[config].status) {
    case ConfigStatus::measured:
      return PointStatus::measured;
    case ConfigStatus::failed_to_boot:
      return PointStatus::failed_to_boot;
    case ConfigStatus::mismatch:
      return PointStatus::mismatch;
    case ConfigStatus::skipped:
      return PointStatus::skipped;
    case ConfigStatus::pending:
      break;
  }
  return state.setbacks[config].bad_verdicts > 0 ? PointStatus::hangs : PointStatus::pending;
}

TestedPoint tested_point(const State& state, std::size_t config, const BisectSummary& summary,
                         Bisector& search) {
  const Point& point = state.evidence.configs[config].point;
  const ConfigResult& result = state.evidence.results.configs[config];
  const bool in_history = state.spec.bisect->is_history();
  TestedPoint tested{.name = point_name(state, point),
                     .config = config,
                     .status = point_status(state, config),
                     .position = in_history && !point.empty() ? point[0] + 1 : point.size(),
                     .boots = result.boots,
                     .failures = state.setbacks[config].bad_verdicts};
  if (summary.metric) {
    tested.value = metric_value(state.evidence.results, config, *summary.metric).value;
  }
  if (in_history && tested.boots + tested.failures > 0 && summary.outcome != BisectOutcome::no_regression) {
    tested.on_bad_side = !point.empty() && search.is_on_bad_side(point);
  }
  return tested;
}

void describe_signal(const State& state, const BisectAnswer& answer, BisectSummary& summary) {
  const BisectSettings& settings = summary.settings;
  const auto& metrics = state.evidence.results.metrics;
  if (settings.signal != Signal::metric) {
    summary.signal = settings.signal == Signal::test ? "the test" : "the boot";
    return;
  }
  summary.signal = state.spec.benchmarks.at(0) + "." + settings.metric;
  const auto metric = std::ranges::find(metrics, settings.metric, &Metric::name);
  if (metric == metrics.end()) {
    return;
  }
  summary.metric = metric - metrics.begin();
  summary.unit = metric->unit;
  // A change from or to zero is no percentage.
  for (std::size_t config = 0; config < state.evidence.configs.size(); ++config) {
    if (const auto side = metric_value(state.evidence.results, config, *summary.metric);
        side.value && !side.level) {
      return;
    }
  }
  const double sign = (metric->better == Better::lower) != settings.seeks_improvement ? 1 : -1;
  const auto in_percent = [&](const std::optional<LogChange>& change) -> std::optional<PercentChange> {
    const auto percent = [&](double log) { return 100 * std::expm1(sign * log); };
    if (!change) {
      return std::nullopt;
    }
    return PercentChange{percent(change->estimate), std::min(percent(change->low), percent(change->high)),
                         std::max(percent(change->low), percent(change->high))};
  };
  summary.step = in_percent(answer.step);
  summary.gap = in_percent(answer.gap);
}

/// Two candidates are in the search only as stand-ins, and cannot be culprits.
void withdraw_stand_ins(const Candidates& candidates, BisectAnswer& answer, Strings& notes) {
  if (answer.outcome != BisectAnswer::Outcome::found) {
    return;
  }
  const std::uint32_t culprit = answer.culprits.at(0);
  if (culprit < candidates.merge_bases) {
    notes.push_back(fmt::format(
        "The merge base {} is already bad, so the good revision holds a fix that the bad one lacks. "
        "To find it, bisect from the merge base to the good revision with direction = \"better\".",
        candidates.labels[culprit]));
  } else if (candidates.bad_end_is_filtered && culprit + 1 == candidates.labels.size()) {
    notes.emplace_back(
        "Every commit that changes the given paths is good, so the cause lies elsewhere. Bisect again "
        "without `paths`.");
  } else {
    return;
  }
  answer = {.gap = answer.gap};
}

}  // namespace

BisectSummary summarise_bisection(const State& state) {
  const BisectSpec& spec = state.spec.bisect.value();
  Bisection bisection(spec, state.evidence, state.spec.measure.margin_percent);
  const bool is_final = std::holds_alternative<SearchOver>(bisection.choose());
  BisectAnswer answer = bisection.search().answer();
  BisectSummary summary{.settings = spec.settings,
                        .candidates = spec.candidates.labels.size() - spec.candidates.merge_bases};
  summary.kernel = spec.settings.over == Over::flags ? state.evidence.good_end().kernel.release : "";
  withdraw_stand_ins(spec.candidates, answer, summary.notes);
  summary.outcome = outcome_of(answer);
  summary.confidence = answer.confidence;
  summary.failure_rate = answer.failure_rate;
  describe_signal(state, answer, summary);
  for (const auto index : answer.culprits) {
    summary.culprits.push_back(candidate_name(spec.candidates, index));
  }
  for (const auto& [index, probability] : answer.suspects) {
    summary.suspects.emplace_back(candidate_name(spec.candidates, index)).probability = probability;
  }
  for (const auto& [from, to] : answer.rest) {
    summary.rest.emplace_back(point_name(state, from).label, point_name(state, to).label);
  }
  for (std::size_t config = 0; config < state.evidence.configs.size(); ++config) {
    summary.points.push_back(tested_point(state, config, summary, bisection.search()));
  }
  std::ranges::sort(summary.points, {},
                    [](const TestedPoint& point) { return std::pair(point.position, point.config); });
  summary.builds = static_cast<int>(
      std::ranges::count_if(state.builds, [](const auto& build) { return build.second.was_compiled; }));
  if (answer.good_end_fails) {
    summary.notes.emplace_back(
        "The good end fails too, so there was nothing to search. Choose an older one.");
  }
  if (answer.end_untestable) {
    summary.notes.emplace_back(
        "One of the ends could not be tested, so there was nothing to search. Mend it, or choose another.");
  }
  if (!is_final && !state.closed) {
    const bool is_half_done =
        state.boot.trial && !state.boot.samples.empty() && state.boot.ended_benchmarks.empty();
    summary.notes.emplace_back(
        is_half_done ? "The search is not over, and its latest boot does not count until it has finished."
                     : "The search is not over.");
  }
  if (!is_final && state.closed && state.phase != Phase::aborted) {
    summary.notes.push_back(fmt::format("`bootsift continue {}` takes the search up again.", state.id));
  }
  if (!spec.settings.paths.empty() && !summary.culprits.empty()) {
    summary.notes.push_back(
        fmt::format("Only commits that change {} were tested. A commit elsewhere, just before the one "
                    "named, would look the same.",
                    join(spec.settings.paths, ", ")));
  }
  return summary;
}

}  // namespace bootsift
