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
                       0.15 * has_one(point) + 0.1 * has_other(point) + 0.01 * dice.normal()};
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
      CHECK(measured.answer.step.value().estimate == Approx(0.05));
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
      const Request request = bisector->next().value();
      CHECK(request.point == played.log[told].point);
      CHECK(request.tossed_between.has_value() == played.log[told].is_blind);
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
  const Played played =
      play({.parents = straight_history(100)}, [boots = std::map<Point, int>()](const Point& point) mutable {
        return Observation{point, Seen::measured, ++boots[point] % 2 == 0 ? 1.0 : -1.0};
      });
  CHECK(played.answer.outcome == Ending::inconclusive);
  CHECK(played.boots == 400);
}

TEST_CASE("both of two steps are named, the larger first") {
  for (int seed = 0; seed < 16; ++seed) {
    Dice dice(seed);
    const BisectQuestion question{.parents =
                                      seed % 2 == 0 ? straight_history(200) : merged_history(200, dice)};
    Point steps = some_options(2, 200, dice);
    if (seed % 4 < 2) {
      std::ranges::reverse(steps);
    }
    const Played played = play(question, two_steps(question.parents, steps[0], steps[1], dice));
    CAPTURE(seed, steps, played.answer.culprits, played.boots);
    REQUIRE(played.found(steps));
    CHECK(played.boots < 120);
    CHECK(played.answer.steps.at(0).step.value().estimate == Approx(0.15).margin(0.03));
    CHECK(played.answer.steps.at(1).step.value().estimate == Approx(0.1).margin(0.03));
    CHECK(played.answer.rest.empty());
  }
}

TEST_CASE("a merge of two slow branches is not blamed") {
  const BisectQuestion question{.parents = {{}, {0}, {1}, {0}, {3}, {2, 4}, {5}}};
  for (int seed = 0; seed < 20; ++seed) {
    Dice dice(seed);
    CHECK(play(question, two_steps(question.parents, 1, 3, dice)).found({1, 3}));
  }
}

TEST_CASE("without noise a proof takes eight boots for each parent, inside the range or not") {
  Dice dice(11);
  const BisectQuestion question{.parents = {{}, {0}, {0}, {1, 2}, {3}}, .outside_parents = {{3, 1}}};
  const Truth truth = [](const Point& point) { return point.size() == 1 && point[0] >= 3; };
  const Rig times_out = [&](const Point& point) {
    return Observation{point, truth(point) ? Seen::bad : Seen::measured};
  };
  for (const Rig& rig : {benchmark(truth, {0.05, 0}, dice), times_out}) {
    const Played played = play(question, rig);
    CHECK(played.found({3}));
    CHECK(played.answer.confidence == 0.99);
    CHECK(std::ranges::count_if(played.log, &Observation::is_blind) == 24);
    CHECK(played.blind_boots({1}) * played.blind_boots({2}) * played.blind_boots({3, 0}) > 0);
  }
}

TEST_CASE("a branch from a base that was slow already is not blamed") {
  // 0 to 3 stand on the good end, 4 to 19 on an older commit, and 20 merges them.
  BisectQuestion question{.parents = straight_history(24), .outside_parents = {{4, 1}}};
  question.parents[4].clear();
  question.parents[20] = {3, 19};
  Dice dice(12);
  const Truth is_slow = [](const Point& point) {
    return !point.empty() && point[0] >= 4 && (point[0] < 20 || point[0] >= 22);
  };
  const Played played = play(question, benchmark(is_slow, {0.05, 0.002}, dice));
  CHECK(played.found({22}));
}

TEST_CASE("boots that were not blind prove nothing, and the search carries on from them") {
  Dice dice(13);
  const BisectQuestion question{.parents = straight_history(50)};
  const Rig rig = benchmark(has_commit(question.parents, 20), {0.05, 0}, dice);
  std::vector<Observation> old_log = play(question, rig).log;
  for (Observation& seen : old_log) {
    seen.is_blind = false;
  }
  old_log.insert(old_log.begin(), {rig({7}), rig({44})});
  const Played played = play(question, rig, {}, old_log);
  CHECK(played.found({20}));
  CHECK(played.boots == 8);
}

TEST_CASE("a machine that moves in mid-search is noticed") {
  const BisectQuestion question{.parents = straight_history(1000)};
  for (const double move : {0.05, -0.05}) {
    Dice dice(14);
    const Rig steady = benchmark(has_commit(question.parents, 345), {0.05, 0.003}, dice);
    const Played played = play(question, [&, boots = 0](const Point& point) mutable {
      Observation seen = steady(point);
      seen.value += ++boots > 9 ? move : 0;
      return seen;
    });
    CHECK(played.found({345}));
    CHECK(played.answer.machine_moves == 1);
  }
}

TEST_CASE("without layouts a move of the machine, whenever it comes, is not taken for the luck of builds") {
  int found = 0;
  for (int moment = 7; moment < 27; ++moment) {
    Dice dice(moment);
    const BisectQuestion question{.parents = straight_history(64), .luck = Luck::fixed};
    const Rig steady = benchmark(has_commit(question.parents, 49), {0.05, 0.005}, dice);
    const Played played = play(question, [&, boots = 0](const Point& point) mutable {
      Observation seen = steady(point);
      seen.value += ++boots > moment ? 0.04 : 0;
      return seen;
    });
    found += played.found({49}) ? 1 : 0;
  }
  CHECK(found >= 19);
}

TEST_CASE("a slope is called gradual, and names nobody") {
  Dice dice(15);
  const Played played = play({.parents = straight_history(200)}, [&](const Point& point) {
    const double climbed = point.empty() ? 0 : std::clamp(point[0] - 60.0, 0.0, 64.0) / 64;
    return Observation{point, Seen::measured, 0.05 * climbed + 0.001 * dice.normal()};
  });
  CHECK(played.answer.outcome == Ending::inconclusive);
  REQUIRE(played.answer.gradual.size() == 1);
  CHECK(played.answer.gradual[0].first < Point{80});
  CHECK(played.answer.gradual[0].second > Point{104});
}

TEST_CASE("without layouts a step that a build's luck could explain is only likely") {
  Dice dice(16);
  const BisectQuestion question{.parents = straight_history(100), .luck = Luck::fixed};
  const Truth truth = has_commit(question.parents, 40);
  CHECK(play(question, benchmark(truth, {0.05, 0}, dice)).found({40}));

  const Rig rig = benchmark(truth, {0.05, 0.005}, dice);
  const Played played = play(question, [&](const Point& point) {
    Observation seen = rig(point);
    seen.value += point.empty() ? 0 : 0.02 * Dice(point[0]).normal();
    return seen;
  });
  CHECK(played.answer.outcome == Ending::likely);
  CHECK_FALSE(played.answer.confidence);
}

TEST_CASE("marks bound the search, and a bad one serves as its end") {
  Dice dice(17);
  const BisectQuestion question{
      .parents = straight_history(1000),
      .marks = {{{499}, Mark::Kind::good}, {{515}, Mark::Kind::bad}, {{507}, Mark::Kind::skip}}};
  const Played played = play(question, benchmark(has_commit(question.parents, 500), {0.05, 0}, dice));
  CHECK(played.found({500}));
  for (const Observation& seen : played.log) {
    CHECK((seen.point.empty() || (seen.point[0] >= 499 && seen.point[0] <= 515 && seen.point[0] != 507)));
  }
  CHECK(play(question, benchmark(has_commit(question.parents, 507), {0.05, 0}, dice)).answer.culprits ==
        Point{507, 508});
  CHECK(play(question, benchmark(has_commit(question.parents, 300), {0.05, 0}, dice)).answer.outcome ==
        Ending::inconclusive);
}

TEST_CASE("a late mark that agrees keeps the proof") {
  Dice dice(18);
  BisectQuestion question{.parents = straight_history(100)};
  const Rig rig = benchmark(has_commit(question.parents, 30), {0.05, 0}, dice);
  const Played first = play(question, rig);
  question.marks = {{{60}, Mark::Kind::bad}, {{10}, Mark::Kind::good}};
  const Played again = play(question, rig, {}, first.log);
  CHECK(again.found({30}));
  CHECK(again.boots == 0);
}

TEST_CASE("favourites save builds if right, and cost few if wrong") {
  Dice dice(19);
  const BisectQuestion question{.parents = straight_history(1024), .favourites = {700}};
  const auto with_culprit = [&](std::uint32_t culprit) {
    const Played played = play(question, benchmark(has_commit(question.parents, culprit), {0.05, 0}, dice));
    CHECK(played.found({culprit}));
    return played.builds;
  };
  CHECK(with_culprit(700) <= 6);
  CHECK(with_culprit(123) <= 14);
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
