#include "simulated_matrix.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {
/// Under the second config the second benchmark is unchanged, but too noisy to be shown the same.
SimulatedMatrix with_one_doubt() { return {.truth = {{0, 0}, {2, 0}, {2, 2}}, .boot_noise = 0.1}; }
}  // namespace

TEST_CASE("looks come at 5, 8, 12 and 20 boots, and at the cap") {
  CHECK(sequential_design(20, 2).looks == std::vector{5, 8, 12, 20});
  CHECK(sequential_design(20, 2).alpha_a_look() == 0.0125);
  CHECK(sequential_design(40, 2).looks == std::vector{5, 8, 12, 20, 30, 40});
  CHECK(sequential_design(3, 2).looks == std::vector{3});
}

TEST_CASE("boots go only where the doubt is") {
  SimulatedMatrix matrix = with_one_doubt();
  matrix.play(1);
  CHECK(std::vector{matrix.boots_of(0, 0), matrix.boots_of(1, 0), matrix.boots_of(2, 0),
                    matrix.boots_of(2, 1)} == std::vector{5, 5, 5, 5});
  CHECK(std::vector{matrix.boots_of(0, 1), matrix.boots_of(1, 1)} == std::vector{20, 20});
  CHECK(matrix.boots == 45);
  CHECK(matrix.against_baseline(1)[0].verdict == Verdict::worse);
  CHECK(matrix.against_baseline(1)[1].verdict == Verdict::inconclusive);
  CHECK(matrix.against_baseline(2)[1].reference.boots == 5);
}

TEST_CASE("only the deciding benchmarks call for boots") {
  SimulatedMatrix matrix = with_one_doubt();
  matrix.measure.decide = {"b0"};
  matrix.play(1);
  CHECK(matrix.boots == 15);
}

TEST_CASE("a finished matrix gets more boots for its doubts, or failing that for all") {
  SimulatedMatrix doubtful = with_one_doubt();
  doubtful.play(1);
  doubtful.goal = extend_goal(doubtful.goal, doubtful.evidence, 4);
  doubtful.carry_on(2);
  CHECK(doubtful.boots == 45 + 8);

  SimulatedMatrix settled{.truth = {{0}, {1}}};
  settled.play(1);
  settled.goal = extend_goal(settled.goal, settled.evidence, 4);
  settled.carry_on(2);
  CHECK(settled.boots == 10 + 8);
}

TEST_CASE("a verdict is final, whatever later boots show") {
  SimulatedMatrix matrix{.truth = {{0}, {0.5}}};
  matrix.play(1);
  matrix.truth[1][0] = -0.5;
  matrix.goal.boots = 10;
  matrix.carry_on(2);
  CHECK(matrix.against_baseline(1)[0].verdict == Verdict::worse);
}
