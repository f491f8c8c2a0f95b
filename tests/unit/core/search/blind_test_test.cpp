#include "core/search/blind_test.hpp"

#include "simulated_search.hpp"
#include "test.hpp"

using namespace bootsift;
using namespace bootsift::simulated;

namespace blind_tests {
namespace {

using Progress = BlindTest::State;

/// The state at the end, and the boots that it took.
std::pair<Progress, int> run_blind(const Guess& guess, int seed,
                                   const std::function<double(bool, int)>& boot) {
  BlindTest test(odds_needed(1, 0.99), guess);
  int boots = 0;
  for (; test.state() == Progress::going_on; ++boots) {
    const bool is_suspect = coin_picks_suspect(seed, boots);
    test.add(is_suspect, boot(is_suspect, boots));
  }
  return {test.state(), boots};
}

TEST_CASE("the risks of a run's blind tests add up to what the confidence leaves") {
  CHECK(odds_needed(1, 0.99) == Approx(200));
  CHECK(odds_needed(2, 0.99) == Approx(600));
  CHECK(odds_needed(3, 0.95) == Approx(240));
}

TEST_CASE("a plain difference passes the blind test in eight boots, and its opposite fails") {
  for (const Guess& guess : {Guess{0, 1, 0}, Guess{0, 1}}) {
    CHECK(run_blind(guess, 1, [](bool is_suspect, int) { return is_suspect; }) ==
          std::pair(Progress::passed, 8));
    CHECK(run_blind(guess, 1, [](bool is_suspect, int) { return !is_suspect; }).first == Progress::failed);
  }
}

TEST_CASE("a kernel that makes no difference passes at most once in 200, whatever the machine does") {
  Dice dice(1);
  const std::vector<std::pair<Guess, std::function<double(bool, int)>>> machines{
      {{0, 1, 0.25}, [&](bool, int) { return 0.5 + dice.normal(); }},
      {{0, 1, 0.01}, [](bool, int boot) { return boot % 2; }},
      {{0, 1, 0.1}, [&](bool, int boot) { return 0.2 * boot + 0.3 * dice.normal(); }},
      {{0.05, 0.9}, [&](bool, int) { return dice.chance(0.5); }}};
  int passed = 0;
  for (int seed = 0; seed < 8000; ++seed) {
    const auto& [guess, machine] = machines[seed % machines.size()];
    passed += run_blind(guess, seed, machine).first == Progress::passed ? 1 : 0;
  }
  CHECK(passed <= 8000 / 200);
}

}  // namespace
}  // namespace blind_tests
