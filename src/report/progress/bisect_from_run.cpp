#include "report/progress/bisect_from_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/search/marks.hpp"
#include "core/search/profile_choice.hpp"
#include "core/state/builds.hpp"
#include "core/stats/estimate.hpp"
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
    return is_outside(spec, point) ? Named{label_at(spec, point)} : candidate_name(spec.candidates, point[0]);
  }
  const auto known = std::ranges::find(configs, point, &Config::point);
  const Config config = known != configs.end() ? *known : config_at(spec, state.evidence.good_end(), point);
  return {spec.settings.over == Over::commits ? config.build.value().commit : config.name};
}

BisectOutcome outcome_of(const BisectAnswer& answer) {
  switch (answer.outcome) {
    case BisectAnswer::Outcome::found:
      return BisectOutcome::found;
    case BisectAnswer::Outcome::likely:
      return BisectOutcome::likely;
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
                         const Bisection& search) {
  const Point& point = state.evidence.configs[config].point;
  const ConfigResult& result = state.evidence.results.configs[config];
  const bool in_history = state.spec.bisect->is_history();
  TestedPoint tested{.name = point_name(state, point),
                     .config = config,
                     .status = point_status(state, config),
                     .position = in_history && !point.empty() ? point[0] + 1 : point.size(),
                     .boots = result.boots,
                     .failures = state.setbacks[config].bad_verdicts,
                     .why_bad = state.setbacks[config].why_bad};
  if (summary.metric) {
    tested.value = metric_value(state.evidence.results, config, *summary.metric).value;
  }
  if (in_history && tested.boots + tested.failures > 0 && summary.outcome != BisectOutcome::no_regression) {
    tested.on_bad_side = search.is_on_bad_side(point);
  }
  return tested;
}

void describe_signal(const State& state, const BisectAnswer& answer, BisectSummary& summary) {
  const BisectSettings& settings = summary.settings;
  const auto& metrics = state.evidence.results.metrics;
  if (settings.signal != Signal::metric) {
    const std::map<Signal, std::string> names{
        {Signal::test, "the test"}, {Signal::boot, "the boot"}, {Signal::hand, "what was judged by hand"}};
    summary.signal = names.at(settings.signal);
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
  for (std::size_t place = 0; place < std::min(answer.steps.size(), summary.culprits.size()); ++place) {
    summary.culprits[place].step = in_percent(answer.steps[place].step);
  }
}

/// Says what it means if a stand-in was named, and takes it out of the answer.
void withdraw_stand_ins(const Candidates& candidates, BisectAnswer& answer, Strings& notes) {
  if (!is_among(outcome_of(answer), {BisectOutcome::found, BisectOutcome::likely}) ||
      candidates.parents.empty()) {
    return;
  }
  for (const auto culprit : answer.culprits) {
    if (culprit < candidates.merge_bases) {
      notes.push_back(fmt::format(
          "The merge base {} is already bad, so the good revision holds a fix that the bad one lacks. "
          "To find it, bisect from the merge base to the good revision with direction = \"better\".",
          candidates.labels[culprit]));
    } else if (is_stand_in(candidates, culprit)) {
      notes.emplace_back(
          "Every commit that changes the given paths is good, so the cause lies elsewhere. Bisect again "
          "without `paths`.");
    }
  }
  std::erase_if(answer.culprits, [&](std::uint32_t index) { return is_stand_in(candidates, index); });
  std::erase_if(answer.steps, [&](const Culprit& step) { return is_stand_in(candidates, step.index); });
  if (answer.culprits.empty()) {
    answer = {.gap = answer.gap};
  }
}

/// A bisection of format 1 ended where today's would begin its blind test.
bool ended_without_proof(const State& state) {
  return !state.spec.bisect->seed && state.closed && state.phase == Phase::done && !state.was_continued &&
         state.conclusion->reason.empty();
}

std::optional<LogChange> change_between(const Evidence& evidence, const Point& from, const Point& to) {
  std::map<Point, std::vector<double>> values;
  for (const Testimony& boot : evidence.observations) {
    if (boot.kind == Observation::Kind::measured) {
      values[boot.point].push_back(boot.value);
    }
  }
  if (values[from].size() < 2 || values[to].size() < 2) {
    return std::nullopt;
  }
  const WelchTest test = welch_test(level_of(values[from]), level_of(values[to])).value();
  const double half = test.half_width(0.05);
  return LogChange{test.difference, test.difference - half, test.difference + half};
}

/// Names what the blind test is about to try.
void accept_proposal(const State& state, const std::pair<Point, Point>& proposal, BisectAnswer& answer) {
  const BisectSpec& spec = *state.spec.bisect;
  const auto& [without, with] = proposal;
  answer.step = change_between(state.evidence, spec.is_history() ? without : Point{}, with);
  answer.outcome = BisectAnswer::Outcome::found;
  answer.culprits = with;
  const auto& parents = spec.candidates.parents;
  if (spec.is_history() && !parents.at(with.at(0)).empty() &&
      (without.empty() || std::ranges::count(parents[with[0]], without[0]) == 0)) {
    answer.outcome = BisectAnswer::Outcome::range;
    answer.culprits = commits_after(spec.candidates, without, with[0]);
  }
  answer.suspects.clear();
}

void add_search_notes(const State& state, const BisectAnswer& answer, BisectSummary& summary) {
  const BisectSpec& spec = *state.spec.bisect;
  Strings& notes = summary.notes;
  if (has_one_kernel_at_both_ends(state)) {
    notes.emplace_back("Both ends came out as the same kernel, so there was nothing to search.");
  }
  if (answer.good_end_fails) {
    notes.emplace_back("The good end fails too, so there was nothing to search. Choose an older one.");
  }
  if (answer.end_untestable) {
    notes.emplace_back(
        "One of the ends could not be tested, so there was nothing to search. Mend it, or choose another.");
  }
  if (answer.machine_moves > 0) {
    notes.push_back(
        fmt::format("The speed of the whole machine moved {} during the search, and the boots before that "
                    "were set aside.",
                    answer.machine_moves == 1 ? "once" : counted(answer.machine_moves, "time")));
  }
  if (!answer.acquitted.empty() && summary.culprits.empty()) {
    notes.push_back(fmt::format("The search proposed {}, and the blind test did not bear that out.",
                                counted(answer.acquitted.size(), "culprit")));
    if (!spec.settings.paths.empty()) {
      notes.emplace_back(
          "The cause may be a commit that changes none of the given paths. Bisect again without `paths`.");
    }
  }
  for (const auto& mark : marks_in_force({}, state.evidence.marks)) {
    if (const auto doubt = doubt_about(mark, spec, state.evidence, state.spec.measure.margin_percent)) {
      notes.push_back(fmt::format("Is this right? Here {}.", *doubt));
    }
  }
}

void add_unfinished_notes(const State& state, Strings& notes) {
  if (!state.closed) {
    const bool is_half_done =
        state.boot.trial && !state.boot.samples.empty() && state.boot.ended_benchmarks.empty();
    notes.emplace_back(
        is_half_done ? "The search is not over, and its latest boot does not count until it has finished."
                     : "The search is not over.");
  } else if (state.phase != Phase::aborted) {
    notes.push_back(fmt::format("`bootsift continue {}` takes the search up again.", state.id));
  }
}

/// From the good end to the bad. The kernels of a revert, and parents outside the range, have no place there.
void add_points(const State& state, const Bisection& bisection, BisectSummary& summary) {
  for (const Config& config : state.evidence.configs) {
    summary.boots +=
        std::max(state.evidence.results.configs[config.id].boots, state.setbacks[config.id].bad_verdicts);
    if (config.reverted.empty() && !is_outside(*state.spec.bisect, config.point)) {
      summary.points.push_back(tested_point(state, config.id, summary, bisection));
    }
  }
  std::ranges::sort(summary.points, {},
                    [](const TestedPoint& point) { return std::pair(point.position, point.config); });
}

}  // namespace

BisectSummary summarise_bisection(const State& state) {
  const BisectSpec& spec = state.spec.bisect.value();
  const Bisection bisection(spec, state.evidence, state.spec.measure.margin_percent);
  BisectAnswer answer = bisection.answer();
  BisectSummary summary{.settings = spec.settings,
                        .candidates = spec.candidates.labels.size() - spec.candidates.merge_bases};
  if (spec.settings.over == Over::flags) {
    summary.kernel = state.evidence.good_end().kernel.release;
  }
  if (const auto proposal = bisection.proposal(); proposal && ended_without_proof(state)) {
    accept_proposal(state, *proposal, answer);
    summary.notes.emplace_back("This is not proved: the release that found it had no blind test.");
  }
  const Strings& labels = spec.candidates.labels;
  summary.merge_bases.assign(labels.begin(), labels.begin() + spec.candidates.merge_bases);
  withdraw_stand_ins(spec.candidates, answer, summary.notes);
  summary.outcome = outcome_of(answer);
  for (const auto& subject : subjects_in_bisection(spec, state.evidence, answer)) {
    summary.across_step = subject.pair;
  }
  summary.confidence = answer.confidence;
  summary.is_proved = answer.confidence.has_value();
  summary.revert = bisection.revert();
  summary.failure_rate = answer.failure_rate;
  for (const auto index : answer.culprits) {
    summary.culprits.push_back(candidate_name(spec.candidates, index));
  }
  describe_signal(state, answer, summary);
  for (const auto& [index, probability] : answer.suspects) {
    summary.suspects.emplace_back(candidate_name(spec.candidates, index)).probability = probability;
  }
  for (const auto& [from, to] : answer.rest) {
    summary.rest.emplace_back(point_name(state, from).label, point_name(state, to).label);
  }
  for (const auto& [from, to] : answer.gradual) {
    summary.gradual.emplace_back(point_name(state, from).label, point_name(state, to).label);
  }
  add_points(state, bisection, summary);
  summary.builds = static_cast<int>(
      std::ranges::count_if(state.builds, [](const auto& build) { return build.second.was_compiled; }));
  add_search_notes(state, answer, summary);
  if (!std::holds_alternative<SearchOver>(bisection.choose())) {
    add_unfinished_notes(state, summary.notes);
  }
  return summary;
}

}  // namespace bootsift
