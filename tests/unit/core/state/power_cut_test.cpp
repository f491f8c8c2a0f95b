#include <random>

#include "promises.hpp"
#include "simulated_runs.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

/// Each config's status, and its boots for each benchmark.
std::vector<std::vector<int>> shape_of(const State& state) {
  std::vector<std::vector<int>> shape;
  for (const auto& config : state.evidence.results.configs) {
    auto& row = shape.emplace_back(1, static_cast<int>(config.status));
    for (const auto& [metric, boots] : config.samples) {
      row.push_back(static_cast<int>(boots.size()));
    }
  }
  return shape;
}

}  // namespace

TEST_CASE("one power cut, at any moment, leaves the same results") {
  const RunSpec spec = matrix_of({"a", "panics", "crashes", "b"}, 100);
  SimulatedMachine undisturbed(spec);
  const auto expected = shape_of(undisturbed.run_to_end());
  const int measured = static_cast<int>(ConfigStatus::measured);
  REQUIRE(expected == std::vector<std::vector<int>>{{measured, 2, 2},
                                                    {static_cast<int>(ConfigStatus::failed_to_boot)},
                                                    {measured, 2},
                                                    {measured, 2, 2}});
  for (int cut = 0; cut < undisturbed.moments; ++cut) {
    CAPTURE(cut);
    SimulatedMachine machine(spec);
    machine.power_fails = [&](int moment) { return moment == cut; };
    const State state = machine.run_to_end();
    REQUIRE(broken_promise(machine, state).empty());
    REQUIRE(state.phase == Phase::done);
    REQUIRE(shape_of(state) == expected);
  }
}

TEST_CASE("10,000 schedules of power cuts keep every promise") {
  int cuts = 0;
  int capped = 0;
  for (unsigned seed = 0; seed < 10'000; ++seed) {
    std::minstd_rand random(seed + 1);
    const Words flags{"a", Words{"b", "panics", "crashes"}.at(seed % 3)};
    SimulatedMachine machine(matrix_of(flags, 5 + static_cast<int>(seed % 17)));
    machine.power_fails = [&, one_in = 15 + seed % 100](int) { return random() % one_in == 0; };
    const State state = machine.run_to_end();
    CAPTURE(seed);
    const std::string broken = broken_promise(machine, state);
    CAPTURE(broken);
    REQUIRE(broken.empty());
    if (state.phase == Phase::failed && state.conclusion->reason == "nothing was measured.") {
      REQUIRE(machine.acknowledged.empty());
    } else if (state.phase == Phase::failed) {
      REQUIRE_THAT(state.conclusion->reason, has_text("cap"));
      ++capped;
    }
    cuts += machine.cuts;
  }
  CHECK(cuts > 20'000);
  CHECK(capped > 100);
  CHECK(capped < 5'000);
}
