#include <random>

#include "promises.hpp"
#include "simulated_runs.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

using Outcome = BisectAnswer::Outcome;

struct Named {
  Outcome outcome = Outcome::inconclusive;
  Strings culprits;
};

Named named_by(const State& state) {
  const Bisection bisection(*state.spec.bisect, state.evidence, state.spec.measure.margin_percent);
  const BisectAnswer answer = bisection.answer();
  Named named{answer.outcome};
  for (const auto index : answer.culprits) {
    named.culprits.push_back(state.spec.bisect->candidates.labels.at(index));
  }
  return named;
}

std::ptrdiff_t count_observed(const State& state, Observation::Kind kind) {
  return std::ranges::count(state.evidence.observations, kind, &Observation::kind);
}

State require_culprit_found(SimulatedMachine& machine, const Hunt& hunt) {
  State state = machine.run_to_end();
  const std::string broken = broken_promise(machine, state);
  CAPTURE(broken);
  REQUIRE(broken.empty());
  REQUIRE(state.phase == Phase::done);
  const Named named = named_by(state);
  REQUIRE(named.outcome == Outcome::found);
  REQUIRE(named.culprits == Strings{hunt.culprit});
  return state;
}

}  // namespace

TEST_CASE("one power cut, at any moment of a commit bisection, leaves the same culprit") {
  Hunt hunt = commit_hunt(6, 4);
  hunt.planted.uncompilable = {commit_id(2)};
  hunt.planted.twins = {{commit_id(5), commit_id(4)}};
  SimulatedMachine undisturbed(hunt.spec, hunt.planted);
  const State expected = require_culprit_found(undisturbed, hunt);
  REQUIRE(count_observed(expected, Observation::Kind::untestable) == 1);
  REQUIRE(count_observed(expected, Observation::Kind::duplicate) == 1);
  int builds_cut_off = 0;
  for (int cut = 0; cut < undisturbed.moments; ++cut) {
    CAPTURE(cut);
    SimulatedMachine machine(hunt.spec, hunt.planted);
    machine.power_fails = [&](int moment) { return moment == cut; };
    const State state = require_culprit_found(machine, hunt);
    for (const auto& [config, build] : state.builds) {
      const std::string& commit = state.evidence.configs.at(config).build->commit;
      REQUIRE(build.is_unbuildable == hunt.planted.uncompilable.contains(commit));
    }
    builds_cut_off += machine.builds_cut_off;
  }
  CHECK(builds_cut_off >= std::ssize(expected.builds));
}

TEST_CASE("one power cut, at any moment of a flag bisection, leaves the same culprit") {
  const Hunt hunt = flag_hunt({"a", "b", "c"}, "b");
  SimulatedMachine undisturbed(hunt.spec, hunt.planted);
  require_culprit_found(undisturbed, hunt);
  for (int cut = 0; cut < undisturbed.moments; ++cut) {
    CAPTURE(cut);
    SimulatedMachine machine(hunt.spec, hunt.planted);
    machine.power_fails = [&](int moment) { return moment == cut; };
    require_culprit_found(machine, hunt);
  }
}

namespace {

Hunt random_hunt(std::minstd_rand& random) {
  const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  if (below(3) == 0) {
    const Words flags{"a", "b", "c", "d"};
    return flag_hunt(flags, flags.at(below(4)));
  }
  constexpr std::uint32_t commits = 8;
  const std::uint32_t culprit = below(commits);
  Hunt hunt = commit_hunt(commits, culprit);
  if (below(2) == 0) {
    hunt.planted.uncompilable = {commit_id(below(commits - 1))};
  }
  // The culprit changes the kernel, so it cannot be its parent's twin.
  if (const std::uint32_t twin = 1 + below(commits - 1); twin != culprit) {
    hunt.planted.twins = {{commit_id(twin), commit_id(twin - 1)}};
  }
  return hunt;
}

}  // namespace

// Cuts in a row look like a kernel that crashes or a commit that cannot be built, so the answer may be a
// range, or none.
TEST_CASE("schedules of many power cuts keep every promise of a bisection") {
  constexpr int schedules = 200;
  int cuts = 0;
  int builds_cut_off = 0;
  int found = 0;
  int capped = 0;
  for (int seed = 0; seed < schedules; ++seed) {
    CAPTURE(seed);
    std::seed_seq seeds{seed};
    std::minstd_rand random(seeds);
    Hunt hunt = random_hunt(random);
    hunt.spec.max_reboots = seed % 4 == 0 ? 4 + seed % 11 : 200;
    SimulatedMachine machine(hunt.spec, hunt.planted);
    machine.power_fails = [&, one_in = 20U + seed % 100](int) { return random() % one_in == 0; };
    const State state = machine.run_to_end();
    const std::string broken = broken_promise(machine, state);
    const std::string reason = state.conclusion->reason;
    const Named named = named_by(state);
    CAPTURE(broken, reason, named.culprits, hunt.culprit, state.failures);
    REQUIRE(broken.empty());
    REQUIRE((state.phase == Phase::done || machine.acknowledged.empty()));
    REQUIRE(named.outcome != Outcome::no_regression);
    REQUIRE((named.culprits.empty() || is_one_of(hunt.culprit, named.culprits)));
    cuts += machine.cuts;
    builds_cut_off += machine.builds_cut_off;
    found += named.outcome == Outcome::found ? 1 : 0;
    capped += reason.find("cap") != std::string::npos ? 1 : 0;
  }
  CHECK(cuts > 3 * schedules);
  CHECK(builds_cut_off > 5);
  CHECK(found > schedules / 2);
  CHECK(capped > schedules / 10);
}
