#include <algorithm>
#include <random>

#include "core/state/codec.hpp"
#include "simulated_machine.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

RunSpec matrix_of(const Words& flags, int max_reboots) {
  RunSpec spec{.home = {"6.1", {"ro"}},
               .recipe = {.inherited = {"ro"}},
               .benchmarks = {"steady", "fragile"},
               .measure = {.boots = 2},
               .max_reboots = max_reboots};
  for (const auto& flag : flags) {
    spec.configs.push_back({.name = flag, .kernel = {"6.1"}, .flags = {flag}});
  }
  return spec;
}

/// The first promise that the run broke; empty if it kept them all.
std::string broken_promise(const SimulatedMachine& machine, const State& state) {
  if (!state.closed || !machine.is_home()) {
    return "it did not end at home";
  }
  if (machine.reported != state.phase) {
    return "its final report was not saved";
  }
  if (machine.reboot_requests > state.spec.max_reboots) {
    return "it rebooted past its cap";
  }
  std::vector<double> reported;
  for (const auto& config : state.evidence.results.configs) {
    for (const auto& [metric, boots] : config.samples) {
      std::set<int> real_boots;
      for (const auto& boot : boots) {
        const int real_boot = machine.produced.at(boot.values.at(0)).boot;
        real_boots.insert(real_boot);
        for (const double value : boot.values) {
          reported.push_back(value);
          if (machine.produced.at(value).flag != config.name ||
              machine.produced.at(value).boot != real_boot) {
            return "a sample is under the wrong config or boot";
          }
        }
      }
      if (real_boots.size() != boots.size()) {
        return "a boot is counted twice";
      }
    }
  }
  std::ranges::sort(reported);
  return reported == machine.acknowledged ? "" : "a sample is lost or counted twice";
}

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
    if (state.phase == Phase::failed) {
      REQUIRE_THAT(state.conclusion->reason, has_text("cap"));
      ++capped;
    }
    cuts += machine.cuts;
  }
  CHECK(cuts > 20'000);
  CHECK(capped > 100);
  CHECK(capped < 5'000);
}

TEST_CASE("every kind of event is stored under a name of its own") {
  []<std::size_t... Index>(std::index_sequence<Index...>) {
    for (const Event& event : {Event(std::in_place_index<Index>)...}) {
      CHECK(decode_event(event_name(event), encode_event(event)).index() == event.index());
    }
  }(std::make_index_sequence<std::variant_size_v<Event>>());
}
