#include <random>

#include "promises.hpp"
#include "simulated_runs.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

constexpr Duration grace = 30s;
constexpr Duration planned_reboot = grace + SimulatedMachine::boot_time;
constexpr Timestamp opening = SimulatedMachine::switched_on + 90s;

/// The length of a reboot is known beforehand. That of a build or a benchmark is not, so the first of each
/// may have to be cut short.
Hunt with_time_allowed(Hunt hunt, Duration allowed) {
  hunt.spec.expected = {.grace = grace, .reboot = SimulatedMachine::boot_time};
  hunt.spec.not_before = opening;
  hunt.spec.deadline = opening + allowed;
  return hunt;
}

std::vector<Hunt> runs_of_each_kind(Duration allowed) {
  Hunt commits = commit_hunt(6, 4);
  commits.planted.uncompilable = {commit_id(2)};
  return {with_time_allowed({matrix_of({"a", "panics", "crashes"}, 100)}, allowed),
          with_time_allowed(flag_hunt({"a", "b", "c"}, "b"), allowed), with_time_allowed(commits, allowed)};
}

/// The run must be closed, at home, by its deadline or by `slack` after the power last came back, whichever
/// is later. No trial may be armed without time to boot it and to boot home. Returns whether it ended late.
bool require_deadline_kept(SimulatedMachine& machine, Duration slack) {
  const State state = machine.run_to_end();
  const Timestamp deadline = state.spec.deadline.value();
  const std::string broken = broken_promise(machine, state);
  CAPTURE(broken);
  REQUIRE(broken.empty());
  const Timestamp due =
      machine.power_returned ? std::max(deadline, *machine.power_returned + slack) : deadline;
  REQUIRE(to_seconds(machine.clock - due) <= 0);
  if (!machine.armed_at.empty()) {
    REQUIRE(to_seconds(machine.armed_at.front() - opening) >= 0);
    REQUIRE(to_seconds(deadline - machine.armed_at.back()) >= to_seconds(2 * planned_reboot));
  }
  return machine.clock > deadline;
}

/// Cuts each kind of run once at each of its moments. Returns how many of them ended late.
int late_after_single_cuts(Duration allowed, Duration outage, Duration slack) {
  int late = 0;
  for (const Hunt& hunt : runs_of_each_kind(allowed)) {
    SimulatedMachine undisturbed(hunt.spec, hunt.planted);
    REQUIRE_THAT(undisturbed.run_to_end().conclusion->reason, has_text("deadline"));
    for (int cut = 0; cut < undisturbed.moments; ++cut) {
      CAPTURE(hunt.culprit, cut);
      SimulatedMachine machine(hunt.spec, hunt.planted);
      machine.outage = outage;
      machine.power_fails = [&](int moment) { return moment == cut; };
      late += require_deadline_kept(machine, slack) ? 1 : 0;
    }
  }
  return late;
}

}  // namespace

TEST_CASE("the machine is home by the deadline, wherever that falls") {
  int builds_out_of_time = 0;
  int benchmarks_out_of_time = 0;
  for (Duration allowed = 0s; allowed < 45min; allowed += 37s) {
    for (const Hunt& hunt : runs_of_each_kind(allowed)) {
      CAPTURE(hunt.culprit, to_seconds(allowed));
      SimulatedMachine machine(hunt.spec, hunt.planted);
      require_deadline_kept(machine, 0s);
      builds_out_of_time += machine.builds_out_of_time;
      benchmarks_out_of_time += machine.benchmarks_out_of_time;
    }
  }
  CHECK(builds_out_of_time > 0);
  CHECK(benchmarks_out_of_time > 0);
}

TEST_CASE("a brief power cut makes a run late by no more than the one boot that follows it") {
  // Four minutes end in the midst of the first build or benchmark, which leaves no time to spare.
  const int late = late_after_single_cuts(4min, 0s, SimulatedMachine::boot_time) +
                   late_after_single_cuts(20min, 0s, SimulatedMachine::boot_time);
  CHECK(late > 0);
}

// The loader may still hold a trial from before the outage, which has to boot before it can be left.
TEST_CASE("after an outage past the deadline, the machine is home within one boot and one reboot") {
  const int late = late_after_single_cuts(20min, 3h, SimulatedMachine::boot_time + planned_reboot);
  CHECK(late > 0);
}

TEST_CASE("many brief power cuts make a run late by no more than the boot that follows the last") {
  int late = 0;
  for (int seed = 0; seed < 100; ++seed) {
    std::seed_seq seeds{seed};
    std::minstd_rand random(seeds);
    for (const Hunt& hunt : runs_of_each_kind(3min + 1s * (random() % 1800))) {
      CAPTURE(seed, hunt.culprit);
      SimulatedMachine machine(hunt.spec, hunt.planted);
      machine.power_fails = [&, one_in = 8U + seed % 40](int) { return random() % one_in == 0; };
      late += require_deadline_kept(machine, SimulatedMachine::boot_time) ? 1 : 0;
    }
  }
  CHECK(late > 0);
}
