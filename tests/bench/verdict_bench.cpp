// How often adaptive measurement is wrong, and what it costs, on simulated noise.

#include <fmt/format.h>

#include <algorithm>

#include "core/search/simulated_matrix.hpp"
#include "report/analysis/several_runs.hpp"

namespace bootsift {
namespace {

constexpr int reports = 1000;
constexpr std::size_t benchmarks = 45;
constexpr std::size_t changed = 5;
constexpr std::size_t few_benchmarks = 10;

struct Tally {
  int reports_with_false_alarm = 0;
  std::vector<int> found = std::vector<int>(changed);
  int boots_for_changed = 0;
  int unchanged_called_same = 0;
  std::vector<int> covered = std::vector<int>(2);
};

Tally simulate(double change_percent, unsigned first_seed) {
  Tally tally;
  for (unsigned seed = first_seed; seed < first_seed + reports; ++seed) {
    SimulatedMatrix matrix{.truth = {std::vector<double>(benchmarks), std::vector<double>(benchmarks)}};
    std::fill_n(matrix.truth[1].begin(), changed, std::log1p(change_percent / 100));
    matrix.play(seed);
    bool false_alarm = false;
    for (const auto& comparison : matrix.against_baseline(1)) {
      const bool is_changed = matrix.truth[1][comparison.metric] != 0;
      const double truth = is_changed ? change_percent : 0;
      tally.covered[is_changed ? 1 : 0] +=
          comparison.interval->low <= truth && truth <= comparison.interval->high ? 1 : 0;
      if (is_changed) {
        tally.found[comparison.metric] += comparison.verdict == Verdict::worse ? 1 : 0;
        tally.boots_for_changed += comparison.config.boots;
      } else {
        false_alarm =
            false_alarm || comparison.verdict == Verdict::worse || comparison.verdict == Verdict::better;
        tally.unchanged_called_same += comparison.verdict == Verdict::same ? 1 : 0;
      }
    }
    tally.reports_with_false_alarm += false_alarm ? 1 : 0;
  }
  return tally;
}

/// The percentage of reports on identical source that hold a "better" or "worse".
template <typename MakeReport>
double false_alarms(MakeReport make_report) {
  int alarms = 0;
  for (unsigned seed = 0; seed < reports; ++seed) {
    alarms += std::ranges::any_of(make_report(seed), is_change, &Comparison::verdict) ? 1 : 0;
  }
  return 100.0 * alarms / reports;
}

std::vector<Comparison> two_speeds(unsigned seed) {
  SimulatedMatrix matrix{.truth = {std::vector<double>(benchmarks), std::vector<double>(benchmarks)},
                         .slow_share = 0.5};
  matrix.play(seed);
  return matrix.against_baseline(1);
}

/// An offset that is drawn anew for every boot is more noise between boots.
std::vector<Comparison> fresh_layouts(double offset, unsigned seed) {
  SimulatedMatrix matrix{.truth = {std::vector<double>(few_benchmarks), std::vector<double>(few_benchmarks)}};
  matrix.boot_noise = std::hypot(matrix.boot_noise, offset);
  matrix.play(seed);
  return matrix.against_baseline(1);
}

std::vector<Comparison> fixed_layouts(double offset, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> luck(0, offset);
  SimulatedMatrix matrix{.truth = {std::vector<double>(few_benchmarks), std::vector<double>(few_benchmarks)},
                         .has_builds = true};
  for (auto& build : matrix.truth) {
    std::ranges::generate(build, [&] { return luck(random); });
  }
  matrix.play(seed);
  return matrix.against_baseline(1);
}

/// Ten runs of each benchmark, with 0.2% between them.
std::vector<Comparison> one_log_a_side(double boot_noise, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise;
  Results results{std::vector<Metric>(few_benchmarks), std::vector<ConfigResult>(2)};
  for (auto& config : results.configs) {
    for (std::size_t metric = 0; metric < few_benchmarks; ++metric) {
      const double level = boot_noise * noise(random);
      std::vector<double> runs(10);
      std::ranges::generate(runs, [&] { return std::exp(level + 0.002 * noise(random)); });
      config.samples[metric].push_back({.boot = 1, .values = runs, .is_lone = true});
    }
  }
  return compare_pairs(results, {{0, 1}}, {}).at(0).metrics;
}

bool judge(std::string_view what, double figure, std::string_view relation, double target) {
  const bool met = relation == "<=" ? figure <= target : figure >= target;
  fmt::print("{:<58} {:6.2f}  target {} {:g}  {}\n", what, figure, relation, target, met ? "met" : "MISSED");
  return met;
}

bool judge_hard_cases() {
  fmt::print("Identical source: reports with any false alarm, %. {} benchmarks, or {} for two speeds.\n",
             few_benchmarks, benchmarks);
  bool met = judge("half of all boots 10% slow", false_alarms(two_speeds), "<=", 5);
  for (const auto& hard_case : {std::pair{"offset in each build, new every boot", &fresh_layouts},
                                {"offset in each build, with 2% allowed", &fixed_layouts},
                                {"between boots, one log a side", &one_log_a_side}}) {
    for (const double percent : {0.5, 1.0, 2.0}) {
      const double alarms =
          false_alarms([&](unsigned seed) { return hard_case.second(percent / 100, seed); });
      met = judge(fmt::format("{:g}% {}", percent, hard_case.first), alarms, "<=", 5) && met;
    }
  }
  return met;
}

/// Twenty machines of one kind, up to 30% apart in speed, with 3 boots a side. The first benchmark changes.
/// The noise between boots goes from `least_noise` on one machine to `most_noise` on another.
Analysis twenty_machines(double change_percent, double least_noise, double most_noise, unsigned seed) {
  constexpr unsigned machines = 20;
  std::vector<ReportInput> runs;
  for (unsigned machine = 0; machine < machines; ++machine) {
    const double share = machine / (machines - 1.0);
    const std::vector<double> speed(few_benchmarks, std::log1p(0.3 * share));
    SimulatedMatrix matrix{.truth = {speed, speed},
                           .boot_noise = std::lerp(least_noise, most_noise, share),
                           .measure = {.boots = 3}};
    matrix.truth[1][0] += std::log1p(change_percent / 100);
    matrix.play(seed * machines + machine);
    ReportInput& run =
        runs.emplace_back(ReportInput{.results = matrix.evidence.results, .design = matrix.goal.design});
    run.results.configs[1].name = "new";
    run.results.configs[0].facts.system = {{"host", std::to_string(machine)}, {"cpu", "one kind"}};
  }
  return analyse_runs(std::move(runs)).analysis;
}

/// A verdict on all together or on any one machine, or a machine that is said to disagree.
bool claims_anything(const Analysis& analysis) {
  const CombinedChange& combined = analysis.fleet.value().combined.at(0);
  const auto has_change = [](const PairComparison& pair) {
    return std::ranges::any_of(pair.metrics, is_change, &Comparison::verdict);
  };
  return has_change(combined.change) || !combined.dissents.empty() ||
         std::ranges::any_of(analysis.pairs, has_change);
}

bool judge_machines() {
  fmt::print("20 machines, 30% apart in speed, with 3 boots a side and {} benchmarks.\n", few_benchmarks);
  int alarms = 0;
  int uneven_alarms = 0;
  int found = 0;
  for (unsigned seed = 0; seed < reports; ++seed) {
    alarms += claims_anything(twenty_machines(0, 0.01, 0.01, seed)) ? 1 : 0;
    uneven_alarms += claims_anything(twenty_machines(0, 0.002, 0.03, reports + seed)) ? 1 : 0;
    const Analysis changed_fleet = twenty_machines(3, 0.01, 0.01, 2 * reports + seed);
    found +=
        changed_fleet.fleet.value().combined.at(0).change.metrics.at(0).verdict == Verdict::worse ? 1 : 0;
  }
  const std::vector<bool> met{
      judge("identical configs: reports with any false alarm, %", 100.0 * alarms / reports, "<=", 5),
      judge("the same, with noise from 0.2% to 3% by machine", 100.0 * uneven_alarms / reports, "<=", 5),
      judge("a 3% change is found, %", 100.0 * found / reports, ">=", 99)};
  return std::ranges::count(met, false) == 0;
}

bool run_bench() {
  fmt::print("Simulated: {} reports a case, {} benchmarks, 1% noise between boots and between 3 samples.\n",
             reports, benchmarks);
  const auto percent = [](int count, std::size_t a_report) {
    return 100.0 * count / static_cast<double>(reports * a_report);
  };
  const Tally same = simulate(0, 0);
  const Tally worse = simulate(3, reports);
  const std::vector<bool> met{
      judge("identical configs: reports with any false alarm, %", percent(same.reports_with_false_alarm, 1),
            "<=", 4),
      judge("3% changes: the least often found of the five, %", percent(std::ranges::min(worse.found), 1),
            ">=", 99),
      judge("3% changes: mean boots a side", percent(worse.boots_for_changed, changed) / 100, "<=", 11),
      judge("95% intervals that hold the truth, unchanged, %", percent(same.covered[0], benchmarks),
            ">=", 95),
      judge("95% intervals that hold the truth, changed, %", percent(worse.covered[1], changed), ">=", 95)};
  fmt::print("{:<58} {:6.2f}\n", "identical configs: benchmarks called the same, %",
             percent(same.unchanged_called_same, benchmarks));
  const bool are_hard_cases_met = judge_hard_cases();
  return judge_machines() && are_hard_cases_met && std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace bootsift

int main() { return bootsift::run_bench() ? 0 : 1; }
