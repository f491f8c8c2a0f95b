#include "report/analysis/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "report/analysis/answer.hpp"
#include "report/analysis/failures.hpp"
#include "report/analysis/warnings.hpp"
#include "report/analysis/wording.hpp"

namespace bootsift {

namespace {

Strings metric_labels(const Results& results) {
  std::map<std::string_view, int> judged;
  for (const auto& metric : results.metrics) {
    judged[metric.benchmark] += metric.judged ? 1 : 0;
  }
  Strings labels;
  for (const auto& metric : results.metrics) {
    // Other tools' variants are phrases, and say what was run even when there is only one.
    const bool is_phrase = contains(metric.name, " ") || metric.name != lower_case(metric.name);
    const bool stands_alone =
        metric.name.empty() || (metric.judged && judged[metric.benchmark] == 1 && !is_phrase);
    labels.push_back(stands_alone ? metric.benchmark
                                  : metric.benchmark + (is_phrase ? ": " : ".") + metric.name);
  }
  return labels;
}

Strings allowances(const Results& results, const Analysis& analysis) {
  bool rests_on_runs = false;
  bool has_luck = false;
  for (const auto& pair : analysis.pairs) {
    has_luck = has_luck || lucky_builds(results, pair.pair) > 0;
    rests_on_runs = rests_on_runs || std::ranges::any_of(pair.metrics, [](const Comparison& one) {
                      return one.p_value && (one.reference.is_lone || one.config.is_lone);
                    });
  }
  Strings notes;
  if (rests_on_runs) {
    notes.push_back(
        fmt::format("A side with one boot is judged from its runs, allowing {:g}% for noise between boots "
                    "(--boot-noise).",
                    analysis.design.boot_noise_percent));
  }
  if (has_luck) {
    notes.push_back(fmt::format(
        "Separate builds differ by chance, as in where their code lies, and reboots do not average that out. "
        "So \"better\" and \"worse\" allow {:g}% for each build's luck. Intervals do not.",
        build_luck_percent));
  }
  return notes;
}

/// Of a bisection's points only the ends are compared, and the table of points tells of those that failed.
Analysis analyse_bisection(const ReportInput& input) {
  const auto& configs = input.results.configs;
  Analysis analysis{.design = input.design,
                    .answer = bisect_answer(*input.bisect),
                    .failures = failure_lines(input),
                    .alarms = new_alarms(input.results),
                    .warnings = input.warnings,
                    .labels = metric_labels(input.results),
                    .names = names_of(configs)};
  const ConfigPair ends{id_with_role(configs, Role::good_end), id_with_role(configs, Role::bad_end)};
  if (input.bisect->metric && has_samples(configs.at(ends.reference)) &&
      has_samples(configs.at(ends.config))) {
    analysis.pairs = compare_pairs(input.results, {ends}, analysis.design);
    analysis.planned_pairs = 1;
    const ConfigPair step = input.bisect->across_step.value_or(ends);
    analysis.counters =
        moved_counters(input.results, compare_pairs(input.results, {step}, analysis.design).at(0));
  }
  for (const auto& config : configs) {
    if (!config.problem.empty()) {
      analysis.warnings.push_back(config.name + ": " + config.problem);
    }
  }
  return analysis;
}

/// The planned pairs keep the verdicts that the run stopped by. The others are held to the stricter standard
/// of one family of all, so that what is shown has no more false alarms than what was planned.
void add_like_pairs(const Results& results, std::vector<ConfigPair> pairs, Analysis& analysis) {
  std::set<std::pair<std::size_t, std::size_t>> known;
  for (const ConfigPair pair : pairs) {
    known.emplace(pair.reference, pair.config);
  }
  for (const auto& more : {pairs_across_kernels(results), mitigation_pairs(results)}) {
    std::ranges::copy_if(more, std::back_inserter(pairs),
                         [&](ConfigPair pair) { return known.emplace(pair.reference, pair.config).second; });
  }
  if (pairs.size() > analysis.planned_pairs) {
    auto all = compare_pairs(results, pairs, analysis.design);
    std::move(all.begin() + static_cast<std::ptrdiff_t>(analysis.planned_pairs), all.end(),
              std::back_inserter(analysis.pairs));
  }
  const std::vector<bool> is_alike = are_like_with_like(results, pairs);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    if (is_alike[index]) {
      analysis.shown.push_back(index);
    }
  }
}

}  // namespace

Analysis analyse(const ReportInput& input) {
  if (input.bisect) {
    return analyse_bisection(input);
  }
  const auto& configs = input.results.configs;
  Pairing pairing = choose_pairs(input.results);
  std::ranges::sort(pairing.pairs, {}, [&](ConfigPair pair) {
    return std::tuple(configs[pair.reference].kernel != configs[pair.config].kernel, pair.config,
                      pair.reference);
  });
  Analysis analysis{
      .design = input.design, .labels = metric_labels(input.results), .names = short_names(input.results)};
  analysis.pairs = compare_pairs(input.results, pairing.pairs, analysis.design);
  analysis.planned_pairs = analysis.pairs.size();
  add_like_pairs(input.results, pairing.pairs, analysis);
  analysis.mitigations = rank_mitigations(input.results, analysis.pairs);
  analysis.answer = answer_lines(input, analysis);
  analysis.alarms = new_alarms(input.results);
  analysis.failures = failure_lines(input);
  analysis.warnings = collect_warnings(input, pairing, analysis);
  analysis.allowances = allowances(input.results, analysis);
  for (const std::size_t index : analysis.shown) {
    std::ranges::move(moved_counters(input.results, analysis.pairs[index]),
                      std::back_inserter(analysis.counters));
  }
  return analysis;
}

}  // namespace bootsift
