#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <set>
#include <stdexcept>

#include "core/search/bisector.hpp"

// Made histories and made kernels, for the unit tests and for scripts/bench.
namespace bootsift::simulated {

using History = std::vector<std::vector<std::uint32_t>>;

/// Seeded, and the same with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }
  double uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }
  bool chance(double of) { return uniform() < of; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::mt19937_64 engine_;
};

inline History straight_history(std::uint32_t commits) {
  History history(commits);
  for (std::uint32_t commit = 1; commit < commits; ++commit) {
    history[commit] = {commit - 1};
  }
  return history;
}

/// Shaped like the kernel's: topics that fork from old commits are merged into subsystem trees, and those
/// into the main line.
inline History merged_history(std::uint32_t commits, Dice& dice) {
  History history(1);
  std::vector<std::uint32_t> main_line{0};
  const auto add = [&](std::vector<std::uint32_t> parents) {
    history.push_back(std::move(parents));
    return static_cast<std::uint32_t>(history.size() - 1);
  };
  constexpr std::uint32_t longest_topic = 12;
  const auto has_room = [&] { return history.size() + longest_topic + 2 <= commits; };
  while (has_room()) {
    const std::uint32_t base = main_line[dice.below(main_line.size())];
    std::uint32_t tree = base;
    for (auto topics = 1 + dice.below(10); topics > 0 && has_room(); --topics) {
      std::uint32_t tip = base;
      for (auto length = 1 + dice.below(longest_topic); length > 0; --length) {
        tip = add({tip});
      }
      tree = tree == base ? tip : add({tree, tip});
    }
    main_line.push_back(add({main_line.back(), tree}));
  }
  while (history.size() < commits) {
    main_line.push_back(add({main_line.back()}));
  }
  return history;
}

/// For each commit, whether it is the culprit or descends from it.
inline std::vector<bool> reach_of(const History& history, std::uint32_t culprit) {
  std::vector<bool> has(history.size());
  has[culprit] = true;
  for (std::size_t commit = culprit + 1; commit < history.size(); ++commit) {
    for (const std::uint32_t parent : history[commit]) {
      has[commit] = has[commit] || has[parent];
    }
  }
  return has;
}

using Truth = std::function<bool(const Point&)>;
/// Builds and boots a point.
using Rig = std::function<Observation(const Point&)>;

inline Truth has_commit(const History& history, std::uint32_t culprit) {
  return [has = reach_of(history, culprit)](const Point& point) { return !point.empty() && has[point[0]]; };
}

inline Truth has_options(Point culprits) {
  return
      [culprits = std::move(culprits)](const Point& point) { return std::ranges::includes(point, culprits); };
}

inline Point some_options(std::size_t count, std::uint32_t options, Dice& dice) {
  std::set<std::uint32_t> chosen;
  while (chosen.size() < count) {
    chosen.insert(dice.below(options));
  }
  return {chosen.begin(), chosen.end()};
}

struct Noise {
  double step = 0.05;
  double sd = 0;
  /// The share of boots that are slow by ten times the sd.
  double wild = 0;

  double boot(bool is_bad, Dice& dice) const {
    const double offset = dice.chance(wild) ? 10 : 0;
    return 3 + (is_bad ? step : 0) + sd * (dice.normal() + offset);
  }
};

inline Rig benchmark(Truth is_bad, Noise noise, Dice& dice) {
  return [is_bad = std::move(is_bad), noise, &dice](const Point& point) {
    return Observation{point, Observation::Kind::measured, noise.boot(is_bad(point), dice)};
  };
}

inline Rig test_failing(Truth is_bad, double rate, Dice& dice, double rate_if_good = 0) {
  return [is_bad = std::move(is_bad), rate, rate_if_good, &dice](const Point& point) {
    const bool fails = dice.chance(is_bad(point) ? rate : rate_if_good);
    return Observation{point, fails ? Observation::Kind::bad : Observation::Kind::good};
  };
}

struct Played {
  BisectAnswer answer;
  std::vector<Observation> log;
  int boots = 0;
  /// With the ends and the builds that failed.
  int builds = 0;

  [[nodiscard]] bool found(const Point& culprits) const {
    return answer.outcome == BisectAnswer::Outcome::found && answer.culprits == culprits;
  }
  [[nodiscard]] std::ptrdiff_t blind_boots(const Point& point) const {
    return std::ranges::count_if(
        log, [&](const Observation& seen) { return seen.is_blind && seen.point == point; });
  }
};

/// Runs a search to its end, after telling it `old_log`. Throws if it asks for a point that it was told not
/// to. `make_ready` is called for both points that a coin chose between.
inline Played play(const BisectQuestion& question, const Rig& rig,
                   const std::function<void(const Point&)>& make_ready = {},
                   const std::vector<Observation>& old_log = {}) {
  const auto bisector = make_bisector(question);
  for (const Observation& seen : old_log) {
    bisector->observe(seen);
  }
  Played played;
  std::set<Point> built;
  std::set<Point> closed;
  while (const auto request = bisector->next()) {
    if (closed.contains(request->point)) {
      throw std::logic_error("the search asked again for an untestable point or a duplicate");
    }
    if (request->tossed_between && make_ready) {
      make_ready(request->tossed_between->first);
      make_ready(request->tossed_between->second);
    }
    built.insert(request->point);
    Observation& seen = played.log.emplace_back(rig(request->point));
    seen.is_blind = request->tossed_between.has_value();
    if (seen.kind == Observation::Kind::untestable || seen.kind == Observation::Kind::duplicate) {
      closed.insert(request->point);
    } else {
      ++played.boots;
    }
    bisector->observe(seen);
  }
  played.answer = bisector->answer();
  played.builds = static_cast<int>(built.size());
  return played;
}

/// Answers each question with a mark, and makes a new bisector for the next. `builds` counts the questions.
inline Played judge_by_hand(BisectQuestion question, const Truth& is_bad, const Truth& is_broken = {}) {
  question.is_judged_by_hand = true;
  for (Played played;; ++played.builds) {
    const auto bisector = make_bisector(question);
    for (const Observation& seen : played.log) {
      bisector->observe(seen);
    }
    const auto request = bisector->next();
    if (!request) {
      played.answer = bisector->answer();
      return played;
    }
    if (is_broken && is_broken(request->point)) {
      played.log.push_back({request->point, Observation::Kind::untestable});
    } else {
      question.marks.push_back({request->point, is_bad(request->point) ? Mark::Kind::bad : Mark::Kind::good});
    }
  }
}

}  // namespace bootsift::simulated
