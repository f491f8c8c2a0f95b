#include "report/analysis/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

/// The config's name without its kernel, unless the plan chose the name.
std::string name_within_kernel(const ConfigResult& config) {
  if (config.name != trim(config.kernel + " " + config.flags)) {
    return config.name;
  }
  return config.flags.empty() ? "default flags" : config.flags;
}

std::string answer_subject(const Results& results, ConfigPair pair) {
  const ConfigResult& config = results.configs[pair.config];
  const ConfigResult& reference = results.configs[pair.reference];
  const auto same_kernel = [&](const ConfigResult& other) { return other.kernel == config.kernel; };
  const bool one_kernel = std::ranges::all_of(results.configs, same_kernel);
  std::string subject = one_kernel ? name_within_kernel(config) : config.name;
  if (one_kernel && pair.reference == 0) {
    return subject;
  }
  return subject + " vs " + (same_kernel(reference) ? name_within_kernel(reference) : reference.name);
}

std::string overall_change(double ratio) {
  // "83% slower" is easily read as less than twice the time.
  return speed_change(ratio) + " overall" +
         (ratio < 2. / 3 ? fmt::format(" ({:.1f}x the time)", 1 / ratio) : "");
}

std::string answer_finding(const Results& results, const PairComparison& pair) {
  std::map<Verdict, std::size_t> counts;
  std::set<std::string> benchmarks;
  std::size_t total = 0;
  bool provisional = false;
  for (const auto& comparison : pair.metrics) {
    if (comparison.verdict) {
      ++counts[*comparison.verdict];
      ++total;
      benchmarks.insert(results.metrics[comparison.metric].benchmark);
      provisional = provisional || comparison.provisional;
    }
  }
  if (total == 0) {
    return "no benchmark can be compared";
  }
  const std::string all = counted(total, benchmarks.size() == total ? "benchmark" : "metric");
  const bool changed = counts.contains(Verdict::worse) || counts.contains(Verdict::better);
  if (std::ranges::all_of(pair.metrics,
                          [](const Comparison& one) { return !one.verdict || is_one_run_a_side(one); })) {
    return fmt::format("{} inconclusive, from one run a side{}", all,
                       total > 1 && pair.geomean_ratio
                           ? "; " + overall_change(*pair.geomean_ratio) + ", which may be chance"
                           : "");
  }
  Strings parts;
  for (const auto verdict : {Verdict::worse, Verdict::better, Verdict::same, Verdict::inconclusive}) {
    if (counts.contains(verdict) && (!changed || verdict != Verdict::same)) {
      parts.push_back(
          fmt::format("{}{} {}", counts[verdict], parts.empty() ? " of " + all : "", verdict_name(verdict)));
    }
  }
  // A change from or to zero has no ratio, so the overall figure would leave out the largest.
  const bool has_every_ratio = std::ranges::all_of(pair.metrics, [](const Comparison& one) {
    return !is_change(one.verdict) || (one.reference.level && one.config.level);
  });
  // With no change shown that way, "slower" or "faster" would put a name to noise. One change is told in its
  // own units.
  if (pair.geomean_ratio && has_every_ratio && total > 1 &&
      counts.contains(*pair.geomean_ratio < 1 ? Verdict::worse : Verdict::better)) {
    parts.push_back(overall_change(*pair.geomean_ratio));
  }
  return join(parts, ", ") + (provisional ? " (provisional)" : "");
}

AnswerLine why_no_answer(const ReportInput& input) {
  const bool more_to_come = is_among(input.state, {Phase::queued, Phase::running, Phase::paused});
  const auto measured = std::ranges::find_if(input.results.configs, has_samples);
  if (measured != input.results.configs.end()) {
    return {more_to_come ? "Nothing to compare yet" : "Nothing to compare",
            fmt::format("only {} has results.", measured->name)};
  }
  if (more_to_come) {
    return {.finding = "No results yet."};
  }
  return {"No results", "nothing was measured."};
}

}  // namespace

Answer answer_lines(const ReportInput& input, const std::vector<PairComparison>& pairs) {
  if (pairs.empty()) {
    return {why_no_answer(input)};
  }
  Answer lines;
  for (const auto& pair : pairs) {
    lines.push_back({answer_subject(input.results, pair.pair), answer_finding(input.results, pair)});
  }
  return lines;
}

}  // namespace bootsift
