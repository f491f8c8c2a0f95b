#include "core/state/profiling.hpp"

#include "promises.hpp"
#include "simulated_runs.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

RunSpec profiled_matrix(const Words& flags, int boots = 3) {
  RunSpec spec = matrix_of(flags, 200);
  spec.benchmarks = {"steady"};
  spec.measure.boots = boots;
  spec.profiled = {0};
  return spec;
}

/// The names of the configs that have both their profiles.
Strings profiled_configs(const State& state) {
  Strings names;
  for (const auto& [side, ended] : state.profiling.ended) {
    if (ended.failure.empty()) {
      names.push_back(state.evidence.configs.at(side.first).name);
    }
  }
  return names;
}

}  // namespace

TEST_CASE("both sides of a change are profiled whatever the power does, and no boot more is counted") {
  const RunSpec spec = profiled_matrix({"a", "b", "slow"});
  const Planted planted{.slow = {"slow"}};
  SimulatedMachine undisturbed(spec, planted);
  CHECK(undisturbed.run_to_end().reboots == 3 * 3 + 2 + 1);
  for (int cut = 0; cut < undisturbed.moments; ++cut) {
    CAPTURE(cut);
    SimulatedMachine machine(spec, planted);
    machine.power_fails = [&](int moment) { return moment == cut; };
    const State state = machine.run_to_end();
    REQUIRE(broken_promise(machine, state).empty());
    REQUIRE(profiled_configs(state) == Strings{"a", "slow"});
    REQUIRE(state.evidence.results.configs.at(2).boots == 3);
  }
}

TEST_CASE("a kernel that crashes under perf keeps its results, and is tried only twice") {
  SimulatedMachine machine(profiled_matrix({"a", "crashes-under-perf"}), {.slow = {"crashes-under-perf"}});
  const State state = machine.run_to_end();
  CHECK(broken_promise(machine, state).empty());
  CHECK(state.phase == Phase::done);
  CHECK(state.failures.empty());
  CHECK(state.profiling.armings.at(1) == 2);
  CHECK(state.evidence.results.configs.at(1).problem.empty());
}

TEST_CASE("a bisection profiles the culprit and its parent") {
  Hunt hunt = commit_hunt(6, 3);
  hunt.spec.profiled = {0};
  SimulatedMachine machine(hunt.spec, hunt.planted);
  Strings names = profiled_configs(machine.run_to_end());
  std::ranges::sort(names);
  CHECK(names == Strings{commit_id(2), commit_id(3)});
}

TEST_CASE("profiles keep the deadline, and a matrix that cannot finish leaves time for them") {
  int cut_short_and_profiled = 0;
  for (Duration allowed = 0s; allowed < 90min; allowed += 97s) {
    CAPTURE(to_seconds(allowed));
    RunSpec spec = profiled_matrix({"a", "slow"}, 20);
    spec.expected.reboot = SimulatedMachine::boot_time;
    spec.deadline = SimulatedMachine::switched_on + allowed;
    SimulatedMachine machine(spec, {.slow = {"slow"}});
    const State state = machine.run_to_end();
    REQUIRE(to_seconds(machine.clock - *spec.deadline) <= 0);
    REQUIRE((allowed < 45min || profiled_configs(state).size() == 2));
    cut_short_and_profiled += !has_met_goal(state) && profiled_configs(state).size() == 2 ? 1 : 0;
  }
  CHECK(cut_short_and_profiled > 20);
}

TEST_CASE("plans share a deadline equally, and one that needs less leaves the rest") {
  const Timestamp now = SimulatedMachine::switched_on;
  const auto share = [&](const std::vector<std::optional<Duration>>& later) {
    return to_seconds(end_of_share({now + 9h, later}, now) - now) / 3600;
  };
  CHECK(share({}) == 9);
  CHECK(share({std::nullopt, std::nullopt}) == 3);
  CHECK(share({std::nullopt, 1h}) == 4);
  CHECK(share({1h, 1h}) == 7);
  CHECK(share({20h}) == 4.5);
}
