#include "simulated_search.hpp"
#include "test.hpp"

using namespace bootsift;
using namespace bootsift::simulated;

namespace hand_tests {
namespace {

TEST_CASE("by hand, a straight history takes the fewest questions there can be") {
  for (const auto& [commits, questions] :
       {std::pair(1, 0), std::pair(2, 1), std::pair(33, 6), std::pair(2048, 11)}) {
    const History history = straight_history(commits);
    for (std::uint32_t culprit = 0; culprit < history.size(); culprit += 1 + commits / 8) {
      const Played played = judge_by_hand({.parents = history}, has_commit(history, culprit));
      CHECK(played.found({culprit}));
      CHECK(played.builds <= questions);
      CHECK_FALSE(played.answer.confidence);
    }
  }
}

TEST_CASE("by hand, every commit of a history with merges is found") {
  Dice dice(1);
  const History history = merged_history(60, dice);
  for (std::uint32_t culprit = 0; culprit < history.size(); ++culprit) {
    CHECK(judge_by_hand({.parents = history}, has_commit(history, culprit)).found({culprit}));
  }
}

TEST_CASE("by hand, skipped and broken commits leave a range") {
  const BisectQuestion question{.parents = straight_history(40), .marks = {{{20}, Mark::Kind::skip}}};
  const Truth is_broken = [](const Point& point) { return point == Point{21}; };
  const BisectAnswer answer = judge_by_hand(question, has_commit(question.parents, 21), is_broken).answer;
  CHECK(answer.outcome == BisectAnswer::Outcome::range);
  CHECK(answer.culprits == Point{20, 21, 22});
}

TEST_CASE("by hand, a twin takes the verdict of its kernel") {
  const BisectQuestion question{
      .parents = straight_history(4), .marks = {{{2}, Mark::Kind::bad}}, .is_judged_by_hand = true};
  const auto bisector = make_bisector(question);
  bisector->observe({{0}, Observation::Kind::duplicate, 0, {}});
  bisector->observe({{1}, Observation::Kind::duplicate, 0, {2}});
  CHECK_FALSE(bisector->next());
  CHECK(bisector->answer().culprits == Point{1});
}

}  // namespace
}  // namespace hand_tests
