#include <random>

#include "report/analysis/profile_difference.hpp"
#include "test.hpp"

namespace bootsift {
namespace {

/// A second of one CPU, sampled a thousand times, with these chances for each function.
std::vector<Profile> sampled_profiles(const std::vector<double>& chances, double rate, std::mt19937& random) {
  std::discrete_distribution<int> running(chances.begin(), chances.end());
  std::vector<Profile> profiles(
      2, {.event = "cpu-clock", .samples = 1000, .executions = 4, .seconds = 1, .values = {{"rate", rate}}});
  for (auto& profile : profiles) {
    StackCounter counter;
    for (int sample = 0; sample < profile.samples; ++sample) {
      counter.add({{"task"}, {"f" + std::to_string(running(random)), "kernel", true}}, 1);
    }
    counter.fill(profile);
  }
  return profiles;
}

const Metric profiled_rate{"work", "rate", "ops/s", Better::higher};

}  // namespace

TEST_CASE("a function's cost is for a unit of work, so what only lost its share has not shrunk") {
  std::mt19937 random(1);
  ProfileDifference difference;
  compare_profiles(difference, profiled_rate, sampled_profiles({60, 40, 0}, 1000, random),
                   sampled_profiles({60, 40, 100}, 500, random), {"f2"});
  REQUIRE(difference.functions.size() == 1);
  CHECK(difference.functions[0].function.name == "f2");
  CHECK(difference.functions[0].is_touched);
  CHECK(difference.functions[0].after == Approx(100).margin(8));
  CHECK(difference.total == Approx(200));
}

TEST_CASE("a machine that drifts between two profiles does not hide a tenfold change") {
  std::mt19937 random(1);
  auto before = sampled_profiles({90, 10}, 100, random);
  before[1].values["rate"] = 160;
  ProfileDifference difference;
  compare_profiles(difference, profiled_rate, before, sampled_profiles({9, 10}, 650, random), {});
  REQUIRE(difference.functions.size() == 1);
  CHECK(difference.functions[0].function.name == "f0");
}

TEST_CASE("nothing stands out between profiles of one and the same thing") {
  std::vector<double> chances;
  for (int rank = 1; rank <= 100; ++rank) {
    chances.push_back(1.0 / rank);
  }
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    ProfileDifference difference;
    compare_profiles(difference, profiled_rate, sampled_profiles(chances, 1000, random),
                     sampled_profiles(chances, 1000, random), {});
    REQUIRE(difference.functions.empty());
  }
}

TEST_CASE("cycles are not compared with time") {
  std::mt19937 random(1);
  auto cycles = sampled_profiles({1}, 1000, random);
  cycles[0].event = "cycles";
  ProfileDifference difference;
  compare_profiles(difference, profiled_rate, cycles, sampled_profiles({1}, 500, random), {});
  CHECK_THAT(difference.problem, has_text("cannot be compared"));
}

}  // namespace bootsift
