#include "core/stats/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "made_results.hpp"
#include "test.hpp"

namespace bootsift {
namespace {

std::vector<PairComparison> compared(const Results& results) {
  return compare_pairs(results, choose_pairs(results).pairs, {});
}

Comparison change(const std::vector<double>& from, const std::vector<double>& to,
                  Better better = Better::lower) {
  return compared({{{"b", "m", "", better}}, {made_config("k", "a", {from}), made_config("k", "b", {to})}})
      .at(0)
      .metrics.at(0);
}

Results two_configs(const std::vector<double>& from, const std::vector<double>& to) {
  return {{{"b", "m"}}, {made_config("k", "a", {from}), made_config("k", "b", {to})}};
}

/// 1% of noise between boots, and 1% between the three samples of a boot.
Results noisy_results(std::mt19937& random, std::size_t metrics, double effect) {
  std::normal_distribution<double> noise(0, 0.01);
  Results results{std::vector<Metric>(metrics), {made_config("k", "a"), made_config("k", "b")}};
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t metric = 0; metric < metrics; ++metric) {
      for (int boot = 1; boot <= 5; ++boot) {
        const double level = (side == 0 ? 0 : std::log(effect)) + noise(random);
        const auto sample = [&] { return std::exp(level + noise(random)); };
        results.configs[side].samples[metric].push_back({boot, {sample(), sample(), sample()}});
      }
    }
  }
  return results;
}

}  // namespace

TEST_CASE("the verdict follows the metric's direction, and the change does not") {
  const Comparison fall = change(boots_near(1000), boots_near(900), Better::higher);
  CHECK(fall.verdict == Verdict::worse);
  CHECK(fall.change_percent.value() == Approx(-10));
  CHECK(fall.config.value.value() == Approx(900));
  CHECK_FALSE(fall.provisional);
  CHECK(change(boots_near(1000), boots_near(900)).verdict == Verdict::better);
  CHECK(change(boots_near(900), boots_near(1000)).verdict == Verdict::worse);
  CHECK(change(boots_near(900), boots_near(1000), Better::higher).verdict == Verdict::better);
}

TEST_CASE("same must be shown, and comes before a significant change") {
  const Comparison small = change(boots_near(100), boots_near(101));
  CHECK(small.p_value.value() < 0.001);
  CHECK(small.verdict == Verdict::same);
  CHECK(change({90, 100, 110}, {90, 100, 110}).verdict == Verdict::inconclusive);
}

TEST_CASE("a metric that never varies is ordinary") {
  CHECK(change({5, 5}, {5, 5}).verdict == Verdict::same);
  CHECK(change({5, 5}, {5, 5}).p_value.value() == Approx(1));
  CHECK(change({5, 5}, {6, 6}).verdict == Verdict::worse);
}

TEST_CASE("few boots on either side weaken the verdict") {
  const Comparison single = change({1}, boots_near(2));
  CHECK(single.verdict == Verdict::inconclusive);
  CHECK(single.change_percent.value() == Approx(100));
  CHECK_FALSE(single.p_value);
  CHECK_FALSE(single.interval);
  CHECK(change(boots_near(1), {2, 2, 2, 2}).provisional);
}

TEST_CASE("zero is a value, and so is less") {
  const std::vector<double> zeros(5);
  const Comparison rise = change(zeros, boots_near(50'000));
  CHECK(rise.verdict == Verdict::worse);
  CHECK(rise.reference.value == 0);
  CHECK_FALSE(rise.change_percent);
  CHECK(change(boots_near(7), zeros).verdict == Verdict::better);
  CHECK(change(boots_near(7), zeros).change_percent.value() == Approx(-100));
  CHECK(change({0, 0, 3, 0, 5}, {900, 4e4, 2e5, 7e3, 5e4}).verdict == Verdict::worse);
  CHECK(change({0, 0, 3, 0, 5}, {2, 0, 0, 4, 0}).verdict == Verdict::inconclusive);
  CHECK(change(zeros, zeros).verdict == Verdict::same);
  CHECK(change(boots_near(-50), boots_near(-40)).verdict == Verdict::worse);
  CHECK(change(boots_near(-50), boots_near(-50)).verdict == Verdict::same);
}

TEST_CASE("a metric is known no better than its last digit, however many boots agree") {
  const auto verdict = [](double from, double to, double resolution) {
    Results results = two_configs(std::vector(20, from), std::vector(20, to));
    for (auto& config : results.configs) {
      for (auto& boot : config.samples[0]) {
        boot.resolution = resolution;
      }
    }
    return compared(results).at(0).metrics.at(0).verdict;
  };
  CHECK(verdict(0.3, 0.3, 0.1) == Verdict::inconclusive);
  CHECK(verdict(0.3, 0.4, 0.1) == Verdict::inconclusive);
  CHECK(verdict(0, 0.1, 0.1) == Verdict::inconclusive);
  CHECK(verdict(0.3, 0.5, 0.1) == Verdict::worse);
  CHECK(verdict(0, 2, 1) == Verdict::worse);
  CHECK(verdict(0.3, 0.3, 0.001) == Verdict::same);
}

TEST_CASE("a change between two builds must stand out from their luck") {
  const auto verdict = [](double to, const std::string& build) {
    Results results = two_configs(boots_near(100), boots_near(to));
    results.configs[0].build = "first";
    results.configs[1].build = build;
    return compared(results).at(0).metrics.at(0).verdict;
  };
  CHECK(verdict(103, "first") == Verdict::worse);
  CHECK(verdict(105, "second") == Verdict::inconclusive);
  CHECK(verdict(105, "") == Verdict::worse);
  CHECK(verdict(106, "second") == Verdict::worse);
  CHECK(verdict(100, "second") == Verdict::same);
}

TEST_CASE("five boots do not end a run of many benchmarks, but give a verdict if they are all there is") {
  constexpr std::size_t metrics = 10;
  const Results results{std::vector<Metric>(metrics),
                        {made_config("k", "a", std::vector(metrics, boots_near(100))),
                         made_config("k", "b", std::vector(metrics, boots_near(110)))}};
  CHECK(open_comparisons(results, {{0, 1}}, sequential_design(20, 2)).size() == metrics);
  CHECK(open_comparisons(results, {{0, 1}}, sequential_design(5, 2)).empty());
  for (const Design& design : {Design{}, sequential_design(20, 2)}) {
    CHECK(compare_pairs(results, {{0, 1}}, design).at(0).metrics.at(0).verdict == Verdict::worse);
  }
}

TEST_CASE("what cannot be computed is empty") {
  CHECK_FALSE(change({1e-300, 1e-300}, {1e300, 1e300}).change_percent);
  CHECK_FALSE(change({1e-300, 1e300}, {1, 1}).interval);
}

TEST_CASE("the geometric mean turns each metric the right way and leaves out unjudged ones") {
  const Results results{
      {{"a", "rate", "", Better::higher}, {"b", "elapsed"}, {"b", "user", "s", Better::lower, false}},
      {made_config("k", "a", {{8, 8}, {1, 1}, {1, 1}}), made_config("k", "b", {{4, 4}, {2, 2}, {9, 9}})}};
  const PairComparison pair = compared(results).at(0);
  CHECK(pair.geomean_ratio.value() == Approx(0.5));
  CHECK_FALSE(pair.metrics.at(2).verdict);
}

TEST_CASE("the correction spans all pairs") {
  Results results{{{"b", "m"}},
                  {made_config("k", "a", {{100, 102, 104}}), made_config("k", "b", {{105, 107, 109}})}};
  CHECK(compared(results)[0].metrics[0].verdict == Verdict::worse);
  results.configs.push_back(made_config("k", "c", {{100, 102, 104}}));
  CHECK(compared(results)[0].metrics[0].verdict == Verdict::inconclusive);
}

TEST_CASE("configs are paired with the baseline and their kernel's first, or with stand-ins") {
  Results results{{{"b", "m"}}, {}};
  for (const char* kernel : {"old", "new"}) {
    for (const char* flags : {"a", "b", "c"}) {
      results.configs.push_back(made_config(kernel, flags, {{1}}));
    }
  }
  CHECK(choose_pairs(results).pairs ==
        std::vector<ConfigPair>{{0, 1}, {0, 2}, {0, 3}, {0, 4}, {3, 4}, {0, 5}, {3, 5}});
  CHECK(choose_pairs(results).stand_ins.empty());
  results.configs[0].samples.clear();
  results.configs[3].samples.clear();
  CHECK(choose_pairs(results).pairs == std::vector<ConfigPair>{{1, 2}, {1, 4}, {1, 5}, {4, 5}});
  CHECK(choose_pairs(results).stand_ins == std::vector<StandIn>{{0, 1}, {3, 4}});
}

TEST_CASE("under simulated noise, at most 5% of reports on equal configs hold a false alarm") {
  std::mt19937 random(1);
  int alarms = 0;
  for (int report = 0; report < 1000; ++report) {
    alarms += std::ranges::any_of(compared(noisy_results(random, 10, 1))[0].metrics, [](const auto& each) {
      return each.verdict == Verdict::better || each.verdict == Verdict::worse;
    });
  }
  CHECK(alarms <= 50);
}

TEST_CASE("under simulated noise, a 10% change is found and its interval holds it 95 times in 100") {
  std::mt19937 random(2);
  int found = 0;
  int covered = 0;
  for (int report = 0; report < 1000; ++report) {
    const Comparison comparison = compared(noisy_results(random, 1, 1.1))[0].metrics[0];
    found += comparison.verdict == Verdict::worse;
    covered += comparison.interval.value().low < 10 && 10 < comparison.interval.value().high;
  }
  CHECK(found >= 990);
  CHECK(covered == Approx(950).margin(25));
}

}  // namespace bootsift
