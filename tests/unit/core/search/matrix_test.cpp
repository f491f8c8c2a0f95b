#include "core/search/matrix.hpp"

#include <algorithm>

#include "test.hpp"

using namespace bootsift;

namespace {
Evidence fresh_evidence(std::size_t configs, std::size_t benchmarks) {
  return {.progress = std::vector<ConfigProgress>(configs, {std::vector<Attempts>(benchmarks)})};
}

/// Plays a matrix to its end. The benchmark `failing` never gives a sample.
std::vector<Trial> play(Evidence evidence, int boots, std::size_t failing = 99) {
  const Goal goal = make_goal({.boots = boots}, Strings(evidence.progress[0].benchmarks.size()));
  std::vector<Trial> trials;
  for (Choice choice = choose_in_matrix(evidence, goal); std::holds_alternative<Trial>(choice);
       choice = choose_in_matrix(evidence, goal)) {
    const Trial& trial = trials.emplace_back(std::get<Trial>(choice));
    for (const std::size_t benchmark : trial.benchmarks) {
      Attempts& attempts = evidence.progress[trial.config].benchmarks[benchmark];
      ++attempts.boots;
      attempts.fruitful += benchmark == failing ? 0 : 1;
    }
  }
  return trials;
}
}  // namespace

TEST_CASE("two configs go ABBA") {
  std::string order;
  for (const auto& trial : play(fresh_evidence(2, 1), 4)) {
    order += "AB"[trial.config];
  }
  CHECK(order == "ABBAABBA");
}

TEST_CASE("over each pair of rounds, every config has the same mean position") {
  const auto trials = play(fresh_evidence(7, 2), 6);
  REQUIRE(trials.size() == 42);
  std::vector<std::size_t> positions(7);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    positions[trials[i].config] += i;
  }
  CHECK(std::ranges::count(positions, positions[0]) == 7);
  CHECK(round_order(7, 2) != round_order(7, 0));
}

TEST_CASE("a benchmark that fails everywhere in the first round is dropped") {
  const auto trials = play(fresh_evidence(2, 2), 3, 0);
  REQUIRE(trials.size() == 6);
  CHECK(trials[1].benchmarks == std::vector<std::size_t>{0, 1});
  CHECK(trials[2].benchmarks == std::vector<std::size_t>{1});
}

TEST_CASE("a retired config is not booted, and the others go on") {
  Evidence evidence = fresh_evidence(3, 1);
  evidence.progress[0].retired = true;
  CHECK(matrix_trials_left(evidence, make_goal({.boots = 2}, {"b"})) == 4);
  CHECK(std::ranges::count(play(evidence, 2), 0U, &Trial::config) == 0);
}
