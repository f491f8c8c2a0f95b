// Runs the product's search against simulated noise and sets its cost against the targets.
// Usage: bisect_bench [TRIALS [REAL_GIT_TRIALS]]

#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <numeric>

#include "git_bisect.hpp"
#include "worlds.hpp"

namespace bootsift::simulated {
namespace {

constexpr int trials_that_count = 1000;

/// Means over trials.
struct Score {
  int trials = 0;
  int hits = 0;
  int all_boots = 0;
  int all_builds = 0;

  void add(bool is_hit, int boots, int builds) {
    ++trials;
    hits += is_hit ? 1 : 0;
    all_boots += boots;
    all_builds += builds;
  }
  [[nodiscard]] double percent() const { return 100.0 * hits / trials; }
  [[nodiscard]] double boots() const { return 1.0 * all_boots / trials; }
  [[nodiscard]] double builds() const { return 1.0 * all_builds / trials; }
};

class Bench {
 public:
  Bench(int trials, int git_trials) : trials_(trials), git_trials_(git_trials) {}

  bool run() {
    // First, so that the peak of memory is its own.
    large_history();
    worlds();
    options();
    beside_git();
    if (trials_ < trials_that_count) {
      fmt::print("\nFewer than {} trials a cell: these figures are only a guide.\n", trials_that_count);
    }
    fmt::print("\n{} targets missed\n", missed_);
    return missed_ == 0;
  }

 private:
  const char* mark(bool is_met) {
    missed_ += is_met ? 0 : 1;
    return is_met ? "met" : "MISSED";
  }

  /// `one` plays a trial. Trial n always has the same seed.
  static Score repeat(int trials, const std::function<void(Dice&, Score&)>& one) {
    Score score;
    for (int trial = 0; trial < trials; ++trial) {
      Dice dice(trial);
      one(dice, score);
    }
    return score;
  }

  void worlds() {
    // Chance alone may take a world whose true rate is 1% this far in 1,000 trials.
    constexpr double most_wrong = 1.5;
    constexpr double most_wrong_on_average = 0.3;
    fmt::print(
        "\nSimulated machines, 1,024 commits or 64 options, {} trials a world. Targets are in brackets.\n"
        "Git is `git bisect run`, modelled as halving.\n\n"
        "world               wrong%  right%      likely%  boots        builds        layouts      git "
        "right%\n",
        trials_);
    const std::vector<World> all = all_worlds();
    double mean_wrong = 0;
    for (const World& world : all) {
      const WorldScore score = score_in(world, trials_);
      const Target goal = world.target.value_or(Target{});
      const auto cell = [](double value, double limit) {
        return fmt::format("{:5.1f} {:6}", value, limit > 0 ? fmt::format("[{}]", limit) : "");
      };
      const bool is_met = score.percent(score.wrong) <= most_wrong &&
                          score.percent(score.right) >= goal.right &&
                          (!world.target || (score.mean(score.boots) <= goal.boots &&
                                             score.mean(score.builds) <= goal.builds &&
                                             score.mean(score.layouts) <= goal.layouts));
      const bool can_halve = world.shape == World::Shape::straight && world.broken_runs == 0;
      fmt::print("{:20} {:5.1f}  {} {:5.1f}  {} {} {} {:>6}  {}\n", world.name, score.percent(score.wrong),
                 cell(score.percent(score.right), goal.right), score.percent(score.likely),
                 cell(score.mean(score.boots), goal.boots), cell(score.mean(score.builds), goal.builds),
                 cell(score.mean(score.layouts), goal.layouts),
                 can_halve ? fmt::format("{:.1f}", score.percent(score.halving_right)) : "-", mark(is_met));
      mean_wrong += score.percent(score.wrong) / static_cast<double>(all.size());
    }
    fmt::print("\nWrong, over all worlds: {:.2f}% [{}]: {}\n", mean_wrong, most_wrong_on_average,
               mark(mean_wrong <= most_wrong_on_average));
  }

  void beside_git() {
    if (git_trials_ == 0) {
      return;
    }
    fmt::print("\nThe real `git bisect run` on 1,024 commits with steady noise, {} trials each:\n",
               git_trials_);
    Dice shape(1);
    for (const auto& named : {std::pair("straight", straight_history(world_commits)),
                              std::pair("with merges", merged_history(world_commits, shape))}) {
      const History& history = named.second;
      const GitRepository repository(history);
      by_hand(named.first, history, repository);
      for (const double ratio : {10, 4, 2}) {
        const Score score = repeat(git_trials_, [&](Dice& dice, Score& sum) {
          const std::uint32_t culprit = dice.below(history.size());
          const GitResult result =
              repository.bisect(GitTrial(history, culprit, {world_step, world_step / ratio}, dice));
          sum.add(result.named == culprit, result.steps + GitTrial::boots_of_the_ends, result.steps + 2);
        });
        fmt::print("{}, step/noise {}: {:.0f}% right, {:.1f} boots, {:.1f} builds\n", named.first, ratio,
                   score.percent(), score.boots(), score.builds());
      }
    }
  }

  void by_hand(const char* name, const History& history, const GitRepository& repository) {
    std::vector<int> ours;
    std::vector<int> gits;
    for (int trial = 0; trial < git_trials_; ++trial) {
      Dice dice(trial);
      const std::uint32_t culprit = dice.below(history.size());
      ours.push_back(judge_by_hand({.parents = history}, has_commit(history, culprit)).builds);
      gits.push_back(repository.bisect(GitTrial(history, culprit, {world_step, 0}, dice)).steps);
    }
    const auto mean = [&](const auto& counts) {
      return std::reduce(counts.begin(), counts.end(), 0.0) / git_trials_;
    };
    fmt::print("{}, by hand: {:.2f} questions (git {:.2f}), at most {} [git {}]: {}\n", name, mean(ours),
               mean(gits), std::ranges::max(ours), std::ranges::max(gits),
               mark(std::ranges::max(ours) <= std::ranges::max(gits)));
  }

  void options() {
    const BisectQuestion question{.options = 500, .is_measured = false};
    for (const auto& target : {std::pair(1, 10.5), std::pair(2, 20.0), std::pair(3, 30.0)}) {
      const Score score = repeat(trials_, [&](Dice& dice, Score& sum) {
        const Point culprits = some_options(target.first, question.options, dice);
        const Played played = play(question, test_failing(has_options(culprits), 1, dice));
        sum.add(played.found(culprits), played.boots, played.builds - 2);
      });
      fmt::print("{} of 500 options: {:.2f} builds without the ends [{}], {:.1f} boots, {:.1f}% exact: {}\n",
                 target.first, score.builds(), target.second, score.boots(), score.percent(),
                 mark(score.builds() <= target.second && score.hits == score.trials));
    }
  }

  /// As after a reboot: a new bisector is told all that was seen, here at 300 different commits.
  void large_history() {
    Dice dice(1);
    const BisectQuestion question{.parents = merged_history(100'000, dice)};
    const Rig rig = benchmark(has_commit(question.parents, 40'000), {world_step, world_step / 4}, dice);
    std::vector<Observation> log;
    for (int boot = 0; boot < 20; ++boot) {
      log.push_back(rig({}));
      log.push_back(rig({99'999}));
    }
    for (int boot = 0; boot < 300; ++boot) {
      log.push_back(rig({dice.below(question.parents.size())}));
    }
    log.push_back({{40'001}, Observation::Kind::untestable});

    const auto start = std::chrono::steady_clock::now();
    const auto bisector = make_bisector(question);
    for (const Observation& observation : log) {
      bisector->observe(observation);
    }
    const auto request = bisector->next();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double megabytes = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
    const bool is_new = request && std::ranges::count(log, request->point, &Observation::point) == 0;
    fmt::print(
        "A new commit among 100,000 with merges, after {} observations: {:.2f} s [1], {:.0f} MB [200]: {}\n",
        log.size(), taken.count(), megabytes, mark(is_new && taken.count() < 1 && megabytes < 200));
  }

  int trials_;
  int git_trials_;
  int missed_ = 0;
};

}  // namespace
}  // namespace bootsift::simulated

int main(int count, char** arguments) {
  try {
    const int trials = count > 1 ? std::stoi(arguments[1]) : bootsift::simulated::trials_that_count;
    const int git_trials = count > 2 ? std::stoi(arguments[2]) : 20;
    return bootsift::simulated::Bench(trials, git_trials).run() ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bisect_bench: {}\n", error.what());
    return 2;
  }
}
