#include "report/analysis/failures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

/// Worded to follow the config's name.
std::optional<std::string> config_failure(const ConfigResult& config) {
  if (config.status == ConfigStatus::failed_to_boot) {
    return "did not boot";
  }
  if (config.status == ConfigStatus::mismatch) {
    return "did not boot as asked";
  }
  if (config.is_broken) {
    return config.boots == 0 ? "could not be built or set up" : "stopped working in mid-run";
  }
  if (config.status == ConfigStatus::measured && !config.problem.empty()) {
    return "was not measured to the end";
  }
  return std::nullopt;
}

bool has_results_of(const Results& results, const ConfigResult& config, const std::string& benchmark) {
  return std::ranges::any_of(config.samples, [&](const auto& entry) {
    return results.metrics.at(entry.first).benchmark == benchmark;
  });
}

/// How a config fails where the baseline works, if it does.
std::optional<std::string> breakage(const Results& results, const ConfigResult& config) {
  const ConfigResult& baseline = results.configs.front();
  if (&config == &baseline) {
    return std::nullopt;
  }
  if (config.is_broken && baseline.boots > 0) {
    return fmt::format("{} {}", config.name, config_failure(config).value());
  }
  for (const auto& failure : config.failures) {
    const bool baseline_fails_too =
        std::ranges::count(baseline.failures, failure.benchmark, &BenchmarkFailure::benchmark) > 0;
    if (has_results_of(results, baseline, failure.benchmark) &&
        (!baseline_fails_too || !has_results_of(results, config, failure.benchmark))) {
      return fmt::format("{} failed under {}", failure.benchmark, config.name);
    }
  }
  return std::nullopt;
}

bool is_worse(const Metric& metric, const Comparison& comparison) {
  // A rate that falls to nothing is broken, even where there are too few boots for a verdict.
  const bool fell_to_zero = metric.judged && metric.better == Better::higher && comparison.reference.level &&
                            comparison.config.value == 0;
  return comparison.verdict == Verdict::worse || fell_to_zero;
}

std::optional<std::string> find_regression(const ReportInput& input, const Analysis& analysis) {
  const Results& results = input.results;
  if (input.bisect && !input.bisect->culprits.empty() && !input.bisect->settings.seeks_improvement) {
    return "the bisection found a regression";
  }
  for (const auto& pair : analysis.pairs) {
    for (const auto& comparison : pair.metrics) {
      if (is_worse(results.metrics[comparison.metric], comparison)) {
        return fmt::format("{} is worse under {}", analysis.labels[comparison.metric],
                           results.configs[pair.pair.config].name);
      }
    }
  }
  for (const auto& config : results.configs) {
    // Between a bisection's ends, points that fail are to be expected.
    if (config.role == Role::search_point) {
      continue;
    }
    if (auto reason = breakage(results, config)) {
      return reason;
    }
  }
  return std::nullopt;
}

/// By config.
std::vector<bool> were_tested(const Results& results, const Analysis& analysis) {
  std::vector<bool> tested(results.configs.size());
  for (const auto& pair : analysis.pairs) {
    if (std::ranges::any_of(pair.metrics, [](const Comparison& one) { return one.p_value.has_value(); })) {
      tested[pair.pair.config] = tested[pair.pair.reference] = true;
    }
  }
  return tested;
}

std::optional<std::string> find_gap(const ReportInput& input, const Analysis& analysis) {
  if (input.state == Phase::failed) {
    return "the run failed";
  }
  if (input.bisect) {
    return input.bisect->outcome == BisectOutcome::inconclusive ? std::optional("the bisection has no answer")
                                                                : std::nullopt;
  }
  const std::vector<bool> tested = were_tested(input.results, analysis);
  for (std::size_t config = 0; config < tested.size(); ++config) {
    if (!tested[config]) {
      return fmt::format("{} could not be compared with anything. Each side needs two boots, or two runs",
                         input.results.configs[config].name);
    }
  }
  return std::nullopt;
}

}  // namespace

Strings failure_lines(const ReportInput& input) {
  constexpr std::size_t most_named = 3;
  constexpr std::size_t most_lines = 5;
  std::map<std::string, Strings> configs_by_failure;
  std::map<std::string, Strings> configs_by_failed_benchmark;
  for (const auto& config : input.results.configs) {
    if (config.role == Role::search_point) {
      continue;
    }
    if (const auto failure = config_failure(config)) {
      configs_by_failure[*failure].push_back(config.name);
    }
    for (const auto& failure : config.failures) {
      configs_by_failed_benchmark[failure.benchmark].push_back(config.name);
    }
  }
  Strings lines;
  if (input.state == Phase::failed) {
    lines.push_back("The run failed: " + input.reason);
  }
  for (const auto& [failure, names] : configs_by_failure) {
    lines.push_back(fmt::format("Failed: {} {}.", join(first_few(names, most_named), ", "), failure));
  }
  for (const auto& [benchmark, names] : configs_by_failed_benchmark) {
    lines.push_back(
        fmt::format("Failed: {}, under {}.", benchmark, join(first_few(names, most_named), ", ")));
  }
  if (const std::size_t all = lines.size(); all > most_lines) {
    lines.resize(most_lines - 1);
    lines.push_back(fmt::format("Failed: {} more, as the warnings say.", all - lines.size()));
  }
  return lines;
}

Gate judge_gate(const ReportInput& input, const Analysis& analysis) {
  if (analysis.fleet) {
    return analysis.fleet->gate;
  }
  if (const auto reason = find_regression(input, analysis)) {
    return {Gate::Result::regression, *reason};
  }
  if (const auto reason = find_gap(input, analysis)) {
    return {Gate::Result::undecided, *reason};
  }
  return {};
}

}  // namespace bootsift
