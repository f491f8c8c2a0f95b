#include "report/analysis/moved_counters.hpp"

#include <cmath>

#include "core/stats/difference.hpp"

namespace bootsift {
namespace {

/// How a counter is told. One that mostly follows the clock would move with any slowdown, unless it is told
/// by the second.
struct Telling {
  const char* unit = "an execution";
  bool is_by_time = false;
  double factor = 1;
  /// A smaller difference is the machine's background.
  double least = 100;
};

Telling telling_of(Counter counter) {
  if (is_among(counter, {Counter::cpu_pressure, Counter::memory_pressure, Counter::io_pressure})) {
    return {"% of the time", true, 100, 5};
  }
  if (counter == Counter::interrupts) {
    return {"a second", true};
  }
  if (is_among(counter, {Counter::kib_read, Counter::kib_written})) {
    return {.least = 1024};
  }
  return {.least = counter == Counter::joules ? 0.5 : 100};
}

std::vector<double> by_boot(const std::vector<Tally>& tallies, Counter counter, const Telling& telling) {
  std::vector<double> values;
  for (const auto& tally : tallies) {
    const double share = telling.is_by_time ? tally.seconds : tally.executions;
    if (tally.counts.contains(counter) && share > 0) {
      values.push_back(telling.factor * tally.counts.at(counter) / share);
    }
  }
  return values;
}

/// No test, since nothing is claimed: every boot of one side must lie beyond every boot of the other, and
/// by more where there are few.
double least_factor(const std::vector<double>& from, const std::vector<double>& to) {
  return std::min(from.size(), to.size()) < 3 ? 2 : 1.15;
}

bool lie_apart(const std::vector<double>& from, const std::vector<double>& to, double least) {
  if (from.empty() || to.empty()) {
    return false;
  }
  const bool overlap =
      std::ranges::max(from) >= std::ranges::min(to) && std::ranges::max(to) >= std::ranges::min(from);
  const double low = std::min(std::abs(median(from)), std::abs(median(to)));
  const double distance = std::abs(median(to) - median(from));
  return !overlap && distance >= least && distance >= (least_factor(from, to) - 1) * low;
}

/// How much more work an execution does under the config, as one of fixed length does when it is faster.
double work_ratio(const Results& results, const PairComparison& pair, const std::string& benchmark) {
  const auto work = [&](const Metric& metric, std::size_t config, const MetricValue& side) {
    const Tally& tally = results.configs[config].tallies.at(benchmark).back();
    return work_done(metric, side.value.value_or(0), tally.seconds / std::max(1, tally.executions));
  };
  for (const auto& comparison : pair.metrics) {
    if (const Metric& metric = results.metrics[comparison.metric];
        metric.judged && metric.benchmark == benchmark) {
      const auto from = work(metric, pair.pair.reference, comparison.reference);
      const auto to = work(metric, pair.pair.config, comparison.config);
      return from && to ? *to / *from : 1;
    }
  }
  return 1;
}

void add_kernel_counters(const Results& results, const PairComparison& pair, const std::string& benchmark,
                         std::vector<MovedCounter>& moved) {
  const double work = work_ratio(results, pair, benchmark);
  for (std::size_t index = 0; index < spellings<Counter>.size(); ++index) {
    const auto counter = static_cast<Counter>(index);
    const Telling telling = telling_of(counter);
    const auto from = by_boot(results.configs[pair.pair.reference].tallies.at(benchmark), counter, telling);
    const auto to = by_boot(results.configs[pair.pair.config].tallies.at(benchmark), counter, telling);
    if (!lie_apart(from, to, telling.least)) {
      continue;
    }
    // Half the switches for half the work say nothing new.
    const double expected = median(from) * work;
    const double factor = least_factor(from, to);
    const bool follows_work =
        median(to) > median(from) ? median(to) < factor * expected : factor * median(to) > expected;
    if (telling.is_by_time || !follows_work) {
      moved.push_back({pair.pair, benchmark, spelling(counter), telling.unit, median(from), median(to)});
    }
  }
}

}  // namespace

std::vector<MovedCounter> moved_counters(const Results& results, const PairComparison& pair) {
  std::vector<MovedCounter> moved;
  for (const auto& [benchmark, tallies] : results.configs[pair.pair.reference].tallies) {
    if (results.configs[pair.pair.config].tallies.contains(benchmark)) {
      add_kernel_counters(results, pair, benchmark, moved);
    }
  }
  for (const auto& comparison : pair.metrics) {
    const Metric& metric = results.metrics[comparison.metric];
    // The kernel splits a command's time between user and system by the tick.
    const double least = is_time(metric) && metric.unit == "s" ? 0.02 : 0;
    if (!metric.judged && lie_apart(comparison.reference.points, comparison.config.points, least)) {
      moved.push_back({pair.pair, metric.benchmark, metric.name, metric.unit,
                       median(comparison.reference.points), median(comparison.config.points)});
    }
  }
  std::ranges::stable_sort(moved, {}, [](const MovedCounter& one) {
    return std::min(std::abs(one.from), std::abs(one.to)) / std::max(std::abs(one.from), std::abs(one.to));
  });
  return moved;
}

}  // namespace bootsift
