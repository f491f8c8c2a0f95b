#include "core/stats/noise.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include "core/base/text.hpp"
#include "core/stats/comparison.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {
/// One sample a boot, with the configs taking turns.
Results interleaved(const std::vector<std::vector<double>>& configs) {
  Results results{.metrics = {{.benchmark = "b"}}, .configs = std::vector<ConfigResult>(configs.size())};
  for (std::size_t config = 0; config < configs.size(); ++config) {
    for (std::size_t round = 0; round < configs[config].size(); ++round) {
      results.configs[config].samples[0].push_back(
          {static_cast<int>(round * configs.size() + config + 1), {configs[config][round]}});
    }
  }
  return results;
}

Comparison only_comparison(const Results& results) {
  return compare_pairs(results, {{0, 1}}, {}).at(0).metrics.at(0);
}
}  // namespace

TEST_CASE("one stalled boot of a long benchmark does not move the verdict") {
  const Results results = interleaved({{100, 102, 99, 300, 101, 98}, {110, 112, 109, 111, 108, 110}});
  CHECK(only_comparison(results).verdict == Verdict::worse);
  CHECK(only_comparison(results).change_percent.value() == Approx(10).margin(0.1));
  const auto stalls = find_noise_signs(results, 0).stalls;
  REQUIRE(stalls.size() == 1);
  CHECK((stalls[0].boot == 7 && stalls[0].left_out));
}

TEST_CASE("the published nowcast series shows its slowdown, with the 524 s run flagged") {
  std::vector<std::vector<double>> series;
  for (const char* const side : {"4.18", "kpti"}) {
    std::ifstream text(std::string("../shared/samples/published/time-nowcast-") + side + ".txt");
    if (!text) {
      WARN("skipped: ../shared/samples is absent");
      return;
    }
    series.emplace_back();
    for (std::string line; std::getline(text, line);) {
      series.back().push_back(to_double(split(line).at(2)).value());
    }
  }
  const Results as_boots = interleaved(series);
  CHECK(only_comparison(as_boots).verdict == Verdict::worse);
  CHECK(only_comparison(as_boots).change_percent.value() == Approx(24).margin(1.5));
  Results as_samples = as_boots;
  for (std::size_t config = 0; config < 2; ++config) {
    as_samples.configs[config].samples[0] = {{1, series[config]}};
  }
  CHECK(only_comparison(as_samples).change_percent.value() == Approx(24.1).margin(0.1));
  for (const Results& results : {as_boots, as_samples}) {
    CHECK(find_noise_signs(results, 0).stalls.at(0).value == Approx(524.68));
  }
}

TEST_CASE("drift and two modes are noticed") {
  CHECK(find_noise_signs(interleaved({{100, 102, 104.2, 106, 108}, {201, 206, 210, 214, 218}}), 0)
            .drift_percent.value() == Approx(9.4).margin(0.5));
  const auto modes =
      find_noise_signs(interleaved({{100, 110.2, 110, 100.3, 99.9, 109.8, 100.1, 110.1}}), 0).two_modes;
  REQUIRE(modes.size() == 1);
  CHECK(modes[0].second == Approx(10).margin(0.2));
}

TEST_CASE("plain noise is seldom flagged") {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(100, 2);
  int flagged = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<std::vector<double>> configs(2, std::vector<double>(8));
    for (auto& values : configs) {
      std::ranges::generate(values, [&] { return noise(random); });
    }
    const NoiseSigns signs = find_noise_signs(interleaved(configs), 0);
    flagged += !signs.stalls.empty() || signs.drift_percent || !signs.two_modes.empty() ? 1 : 0;
  }
  CHECK(flagged <= 10);
}
