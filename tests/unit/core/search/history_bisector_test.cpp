#include "simulated_search.hpp"
#include "test.hpp"

using namespace bootsift;
using namespace bootsift::simulated;

namespace history_tests {
namespace {

using Ending = BisectAnswer::Outcome;
using Seen = Observation::Kind;

Rig broken_between(std::uint32_t first, std::uint32_t last, Rig rig) {
  return [=, rig = std::move(rig)](const Point& point) {
    const bool is_broken = !point.empty() && point[0] >= first && point[0] <= last;
    return is_broken ? Observation{point, Seen::untestable} : rig(point);
  };
}

Rig two_steps(const History& history, std::uint32_t one, std::uint32_t other, Dice& dice) {
  return [has_one = has_commit(history, one), has_other = has_commit(history, other),
          &dice](const Point& point) {
    return Observation{point, Seen::measured,
                       0.1 * has_one(point) + 0.1 * has_other(point) + 0.01 * dice.normal()};
  };
}

const Truth nothing_is_bad = [](const Point&) { return false; };

TEST_CASE("every commit of a history with merges can be found, by measure and by test") {
  Dice dice(1);
  for (const History& history :
       {straight_history(1), straight_history(2), merged_history(60, dice), History{{}, {}, {}, {0, 1, 2}}}) {
    for (std::uint32_t culprit = 0; culprit < history.size(); ++culprit) {
      CAPTURE(history.size(), culprit);
      const Truth truth = has_commit(history, culprit);
      const Played measured = play({.parents = history}, benchmark(truth, {0.05, 0}, dice));
      REQUIRE(measured.found({culprit}));
      CHECK(measured.answer.step->estimate == Approx(0.05));
      CHECK(measured.answer.rest.empty());
      const Played tested = play({.parents = history, .is_measured = false}, test_failing(truth, 1, dice));
      CHECK(tested.found({culprit}));
      CHECK_FALSE(tested.answer.failure_rate);
    }
  }
}

TEST_CASE("a new bisector carries on exactly where the last one stopped") {
  Dice dice(2);
  const BisectQuestion question{.parents = merged_history(200, dice)};
  const Truth truth = has_commit(question.parents, 77);
  const Played played = play(question, broken_between(90, 130, benchmark(truth, {0.05, 0.02}, dice)));
  REQUIRE(played.found({77}));
  for (std::size_t told = 0; told <= played.log.size(); ++told) {
    const auto bisector = make_bisector(question);
    for (std::size_t boot = 0; boot < told; ++boot) {
      bisector->observe(played.log[boot]);
    }
    if (told < played.log.size()) {
      CHECK(bisector->next() == played.log[told].point);
      CHECK(bisector->answer().outcome == Ending::inconclusive);
      continue;
    }
    for (const Observation& seen : played.log) {
      CHECK(bisector->is_on_bad_side(seen.point) == truth(seen.point));
    }
  }
}

TEST_CASE("a run of untestable commits is stepped round, unless it hides the culprit") {
  Dice dice(3);
  const BisectQuestion question{.parents = straight_history(500)};
  const auto with_culprit = [&](std::uint32_t culprit, std::uint32_t last_broken) {
    return play(question,
                broken_between(200, last_broken,
                               benchmark(has_commit(question.parents, culprit), {0.05, 0.005}, dice)));
  };
  for (const std::uint32_t culprit : {20, 199, 302, 450}) {
    const Played played = with_culprit(culprit, 300);
    CAPTURE(culprit);
    CHECK(played.found({culprit}));
    CHECK(played.builds <= 24);
  }
  for (const std::uint32_t culprit : {200, 202, 204}) {
    const BisectAnswer answer = with_culprit(culprit, 203).answer;
    CHECK(answer.outcome == Ending::range);
    CHECK(answer.culprits == Point{200, 201, 202, 203, 204});
  }
}

TEST_CASE("a testable commit amid untestable ones narrows the range") {
  Dice dice(4);
  const BisectQuestion question{.parents = straight_history(40), .is_measured = false};
  const Rig rig = test_failing(has_commit(question.parents, 21), 1, dice);
  CHECK(play(question, broken_between(0, 19, broken_between(22, 38, rig))).found({21}));
  CHECK(play(question, broken_between(0, 38, rig)).answer.culprits.size() == 40);
}

TEST_CASE("an untestable end stops the search") {
  Dice dice(5);
  const BisectQuestion question{.parents = straight_history(9)};
  const Played played = play(question, broken_between(8, 8, benchmark(nothing_is_bad, {}, dice)));
  CHECK(played.answer.end_untestable);
  CHECK(played.answer.outcome == Ending::inconclusive);
}

TEST_CASE("ends that are the same, or the wrong way round, are no regression") {
  Dice dice(6);
  const BisectQuestion question{.parents = straight_history(100)};
  for (const Noise& noise : {Noise{0, 0}, Noise{0.005, 0}, Noise{0, 0.003}, Noise{-0.3, 0.03}}) {
    const Played played = play(question, benchmark(has_commit(question.parents, 50), noise, dice));
    CHECK(played.answer.outcome == Ending::no_regression);
    CHECK(played.boots <= 10);
    CHECK(played.builds == 2);
  }
}

TEST_CASE("noise that hides everything ends as inconclusive") {
  Dice dice(7);
  const Played played = play({.parents = straight_history(100)}, [&, sign = 1.0](const Point& point) mutable {
    sign = point.empty() ? -sign : sign;
    return Observation{point, Seen::measured, sign};
  });
  CHECK(played.answer.outcome == Ending::inconclusive);
  CHECK(played.boots == 400);
}

TEST_CASE("of two steps one is named, and the rest holds the other") {
  for (int seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    const BisectQuestion question{.parents =
                                      seed % 2 == 0 ? straight_history(200) : merged_history(200, dice)};
    const Point steps = some_options(2, 200, dice);
    const Played played = play(question, two_steps(question.parents, steps[0], steps[1], dice));
    CAPTURE(seed, steps, played.answer.culprits, played.boots);
    REQUIRE((played.found({steps[0]}) || played.found({steps[1]})));
    CHECK(played.boots < 120);
    const Truth has_other = has_commit(question.parents, steps[played.found({steps[0]}) ? 1 : 0]);
    REQUIRE(played.answer.rest.size() == 1);
    CHECK_FALSE(has_other(played.answer.rest[0].first));
    CHECK(has_other(played.answer.rest[0].second));
  }
}

TEST_CASE("a merge of two slow branches is not blamed") {
  const BisectQuestion question{.parents = {{}, {0}, {1}, {0}, {3}, {2, 4}, {5}}};
  for (int seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    const Played played = play(question, two_steps(question.parents, 1, 3, dice));
    CHECK((played.found({1}) || played.found({3})));
  }
}

TEST_CASE("timeouts, wild boots and unequal noise do not mislead") {
  const BisectQuestion question{.parents = straight_history(200)};
  Dice dice(8);
  const auto times_out = [](const Point& point) { return Observation{point, Seen::bad}; };
  const auto level = [&](const Point& point, double mean, double sd) {
    return Observation{point, Seen::measured, mean + sd * dice.normal()};
  };
  const std::vector<std::function<Observation(const Point&, bool)>> rigs{
      [&](const Point& at, bool bad) { return bad ? times_out(at) : level(at, 5, 0.01); },
      [&](const Point& at, bool bad) {
        return bad && dice.chance(0.5) ? times_out(at) : level(at, 0.3 * bad, 0.01);
      },
      [&](const Point& at, bool bad) {
        return dice.chance(0.03) ? times_out(at) : level(at, 0.1 * bad, 0.01);
      },
      [&](const Point& at, bool bad) { return level(at, 0.1 * bad + 3.0 * dice.chance(0.03), 0.01); },
      [&](const Point& at, bool bad) { return bad ? level(at, 1.5, 0.4) : level(at, 0, 0.05); }};
  for (std::size_t kind = 0; kind < rigs.size(); ++kind) {
    int exact = 0;
    int boots = 0;
    for (int trial = 0; trial < 40; ++trial) {
      const std::uint32_t culprit = dice.below(200);
      const Truth truth = has_commit(question.parents, culprit);
      const Played played = play(question, [&](const Point& at) { return rigs[kind](at, truth(at)); });
      exact += played.found({culprit}) ? 1 : 0;
      boots += played.boots;
    }
    CAPTURE(kind);
    CHECK(exact >= 39);
    CHECK(boots / 40 <= 35);
  }
}

TEST_CASE("a test that fails now and then still finds the culprit") {
  const BisectQuestion question{.parents = straight_history(64), .is_measured = false};
  Dice dice(9);
  for (const auto& rates :
       {std::pair(0.15, 0.0), std::pair(0.5, 0.0), std::pair(0.9, 0.0), std::pair(0.9, 0.05)}) {
    int exact = 0;
    for (int trial = 0; trial < 40; ++trial) {
      const std::uint32_t culprit = dice.below(64);
      const Played played = play(
          question, test_failing(has_commit(question.parents, culprit), rates.first, dice, rates.second));
      exact += played.found({culprit}) ? 1 : 0;
    }
    CAPTURE(rates.first, rates.second);
    CHECK(exact >= 39);
  }
  const Played played = play(question, test_failing(has_commit(question.parents, 9), 0.3, dice));
  CHECK(played.answer.failure_rate.value() == Approx(0.3).margin(0.2));
}

TEST_CASE("a test that cannot tell the ends apart ends in bounded boots") {
  const BisectQuestion question{.parents = straight_history(64), .is_measured = false};
  Dice dice(10);
  const Played never = play(question, test_failing(nothing_is_bad, 0, dice));
  CHECK(never.answer.outcome == Ending::no_regression);
  CHECK(never.boots == 52);
  for (const double rate : {1.0, 0.5}) {
    const Played played = play(question, test_failing(nothing_is_bad, 0, dice, rate));
    CHECK(played.answer.outcome == Ending::inconclusive);
    CHECK(played.answer.good_end_fails);
    CHECK(played.boots <= (rate == 1 ? 12 : 150));
  }
}

TEST_CASE("whatever it is told, the search ends and never asks for what is closed") {
  for (int seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    BisectQuestion question{.is_measured = seed % 2 == 0};
    if (seed % 4 < 2) {
      question.parents = merged_history(30, dice);
    } else {
      question.options = 8;
    }
    const Truth truth = question.options > 0 ? has_options({2, 5}) : has_commit(question.parents, 11);
    const Rig honest =
        question.is_measured ? benchmark(truth, {0.2, 0.01}, dice) : test_failing(truth, 1, dice);
    std::vector<Point> booted;
    const Played played = play(question, [&](const Point& point) {
      const bool is_new = std::ranges::count(booted, point) == 0;
      if (dice.chance(is_new ? 0.2 : 0.03)) {
        return Observation{point, Seen::untestable};
      }
      if (is_new && !booted.empty() && dice.chance(0.15)) {
        return Observation{point, Seen::duplicate, 0, booted[dice.below(booted.size())]};
      }
      booted.push_back(point);
      return honest(point);
    });
    CAPTURE(seed);
    CHECK(played.boots < 600);
    CHECK(played.answer.confidence.value_or(1) >= 0.99);
  }
}

}  // namespace
}  // namespace history_tests
