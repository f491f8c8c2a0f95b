#include "report/analysis.hpp"

#include <algorithm>
#include <tuple>

#include "report/answer.hpp"
#include "report/warnings.hpp"

namespace bootsift {

namespace {

/// Of a bisection's points only the ends are compared, and the table of points tells of those that failed.
Analysis analyse_bisection(const ReportInput& input) {
  const auto& configs = input.results.configs;
  Analysis analysis{
      .design = input.design, .answer = bisect_answer(*input.bisect), .warnings = input.warnings};
  if (input.bisect->metric && has_samples(configs.at(0)) && has_samples(configs.at(1))) {
    analysis.pairs = compare_pairs(input.results, {{0, 1}}, analysis.design);
  }
  for (const auto& config : configs) {
    if (!config.problem.empty()) {
      analysis.warnings.push_back(config.name + ": " + config.problem);
    }
  }
  return analysis;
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
  Analysis analysis{.design = input.design};
  analysis.pairs = compare_pairs(input.results, pairing.pairs, analysis.design);
  analysis.answer = answer_lines(input, analysis.pairs);
  analysis.warnings = collect_warnings(input, pairing);
  return analysis;
}

std::string_view status_name(ConfigStatus status) {
  switch (status) {
    case ConfigStatus::measured:
      return "measured";
    case ConfigStatus::failed_to_boot:
      return "failed-to-boot";
    case ConfigStatus::mismatch:
      return "mismatch";
    case ConfigStatus::skipped:
      return "skipped";
    case ConfigStatus::pending:
      break;
  }
  return "pending";
}

std::string metric_label(const Results& results, std::size_t metric) {
  const Metric& own = results.metrics[metric];
  const auto judged = std::ranges::count_if(
      results.metrics, [&](const Metric& other) { return other.judged && other.benchmark == own.benchmark; });
  return own.judged && judged == 1 ? own.benchmark : own.benchmark + "." + own.name;
}

}  // namespace bootsift
