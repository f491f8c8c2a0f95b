#include <map>

#include "simulated_search.hpp"
#include "test.hpp"

using namespace bootsift;
using namespace bootsift::simulated;

namespace option_tests {
namespace {

bool has(const Point& point, std::uint32_t option) { return std::ranges::binary_search(point, option); }

/// As olddefconfig does: each key is dropped without the option that it depends on.
Rig with_dependencies(std::map<std::uint32_t, std::uint32_t> needs, Rig rig) {
  return [needs = std::move(needs), rig = std::move(rig),
          built = std::map<Point, Point>()](const Point& point) mutable {
    Point real = point;
    std::erase_if(real, [&](auto option) { return needs.contains(option) && !has(point, needs.at(option)); });
    const Point& first = built.try_emplace(real, point).first->second;
    if (first != point) {
      return Observation{point, Observation::Kind::duplicate, 0, first};
    }
    Observation seen = rig(real);
    seen.point = point;
    return seen;
  };
}

Rig broken_if(Truth is_broken, Rig rig) {
  return [is_broken = std::move(is_broken), rig = std::move(rig)](const Point& point) {
    return is_broken(point) ? Observation{point, Observation::Kind::untestable} : rig(point);
  };
}

TEST_CASE("every set of up to five options is found") {
  Dice dice(1);
  for (const std::uint32_t options : {1, 2, 5}) {
    for (std::uint32_t bits = 1; bits < 1U << options; ++bits) {
      Point culprits;
      for (std::uint32_t option = 0; option < options; ++option) {
        if ((bits >> option & 1) != 0) {
          culprits.push_back(option);
        }
      }
      CAPTURE(options, culprits);
      const Truth truth = has_options(culprits);
      CHECK(play({.options = options, .is_measured = false}, test_failing(truth, 1, dice)).found(culprits));
      CHECK(play({.options = options}, benchmark(truth, {0.05, 0}, dice)).found(culprits));
    }
  }
}

TEST_CASE("pairs and triples are found under noise, and the set is booted alone") {
  for (int seed = 0; seed < 18; ++seed) {
    Dice dice(seed);
    const Point culprits = some_options(1 + seed % 3, 40, dice);
    const Played played = play({.options = 40, .build_cost = seed % 2 * 5.0},
                               benchmark(has_options(culprits), {0.05, 0.015}, dice));
    CAPTURE(seed);
    REQUIRE(played.found(culprits));
    CHECK(*played.answer.confidence >= 0.99);
    CHECK(std::ranges::count(played.log, culprits, &Observation::point) >= 3);
    CHECK(played.answer.rest.empty());
  }
}

TEST_CASE("the set is tested blind against itself less each member") {
  Dice dice(6);
  for (const Luck luck : {Luck::none, Luck::fixed}) {
    const Played played =
        play({.options = 20, .luck = luck}, benchmark(has_options({3, 11}), {0.05, 0}, dice));
    CHECK(played.found({3, 11}));
    CHECK(played.blind_boots({3}) > 0);
    CHECK(played.blind_boots({11}) > 0);
    CHECK(played.blind_boots({3}) + played.blind_boots({11}) + played.blind_boots({3, 11}) == 16);
  }
}

TEST_CASE("a new bisector of options carries on exactly where the last one stopped") {
  Dice dice(7);
  const BisectQuestion question{.options = 20};
  const Played played = play(question, benchmark(has_options({3, 11}), {0.05, 0.015}, dice));
  for (std::size_t told = 0; told < played.log.size(); told += 3) {
    const auto bisector = make_bisector(question);
    for (std::size_t boot = 0; boot < told; ++boot) {
      bisector->observe(played.log[boot]);
    }
    CHECK(bisector->next().value().point == played.log[told].point);
  }
}

TEST_CASE("an option is named with the one it depends on") {
  Dice dice(2);
  const BisectQuestion question{.options = 30};
  const Rig rig = benchmark(has_options({7}), {0.05, 0.003}, dice);
  CHECK(play(question, with_dependencies({{7, 20}}, rig)).found({7, 20}));
  CHECK(play(question, with_dependencies({{7, 2}}, rig)).found({2, 7}));

  std::map<std::uint32_t, std::uint32_t> needs;
  for (std::uint32_t option = 0; option < 29; ++option) {
    needs[option] = 29;
  }
  CHECK(play(question, with_dependencies(needs, rig)).found({7, 29}));
}

TEST_CASE("ends that are one kernel are no regression") {
  const BisectQuestion question{.options = 2};
  const auto bisector = make_bisector(question);
  bisector->observe({{0, 1}, Observation::Kind::duplicate, 0, {}});
  CHECK_FALSE(bisector->next());
  CHECK(bisector->answer().outcome == BisectAnswer::Outcome::no_regression);
}

TEST_CASE("a twin of the bad end clears the options that it lacks") {
  Dice dice(3);
  const Rig rig = benchmark(has_options({3}), {0.05, 0.003}, dice);
  const Played played = play({.options = 16}, [&](const Point& point) {
    const bool is_twin = point.size() >= 6 && point.size() < 16;
    return is_twin ? Observation{point, Observation::Kind::duplicate, 0, some_options(16, 16, dice)}
                   : rig(point);
  });
  CHECK(played.found({3}));
}

TEST_CASE("sets that do not build are avoided by another order") {
  Dice dice(4);
  const BisectQuestion question{.options = 200, .is_measured = false};
  const Truth is_broken = [](const Point& point) { return has(point, 20) && !has(point, 180); };
  const Played avoided = play(question, broken_if(is_broken, test_failing(has_options({90}), 1, dice)));
  CHECK(avoided.found({90}));
  CHECK(avoided.builds <= 35);

  const Played hidden = play(question, broken_if(is_broken, test_failing(has_options({20}), 1, dice)));
  CHECK(hidden.answer.outcome == BisectAnswer::Outcome::range);
  CHECK(hidden.answer.culprits == Point{20, 180});
  CHECK(hidden.builds <= 60);
}

TEST_CASE("a set that explains a part of the gap leaves a rest") {
  Dice dice(5);
  const Played played = play({.options = 30}, [&](const Point& point) {
    return Observation{point, Observation::Kind::measured,
                       0.2 * has(point, 4) + 0.08 * has(point, 21) + 0.005 * dice.normal()};
  });
  REQUIRE(played.found({4}));
  CHECK(played.answer.step->estimate == Approx(0.2).margin(0.02));
  CHECK(played.answer.gap->estimate == Approx(0.28).margin(0.02));
  REQUIRE(played.answer.rest.size() == 1);
  CHECK(played.answer.rest[0].first == Point{4});
  CHECK(played.answer.rest[0].second.size() == 30);
}

}  // namespace
}  // namespace option_tests
