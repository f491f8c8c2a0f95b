// Runs the product's search against simulated noise and sets its cost against the targets.
// Usage: bisect_bench [TRIALS [REAL_GIT_TRIALS]]

#include <fmt/format.h>
#include <sys/resource.h>

#include <array>
#include <chrono>

#include "git_bisect.hpp"

namespace bootsift::simulated {
namespace {

constexpr int trials_that_count = 1000;
/// Above the 2% within which the ends count as the same. The noise is set from it.
constexpr double step = 0.05;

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

struct Target {
  double ratio;
  double percent;
  std::array<double, 2> boots;
  std::array<double, 2> builds;
};

constexpr std::array<std::uint32_t, 2> sizes{1024, 16384};
constexpr std::array<Target, 4> targets{{{10, 99.5, {21, 25}, {12.5, 16.5}},
                                         {4, 99, {28, 34}, {12.5, 16.5}},
                                         {2, 98.5, {63, 76}, {13, 17.5}},
                                         {1, 98, {200, 240}, {14, 19}}}};

class Bench {
 public:
  Bench(int trials, int git_trials) : trials_(trials), git_trials_(git_trials) {}

  bool run() {
    // First, so that the peak of memory is its own.
    large_history();
    table();
    stress();
    options();
    untargeted();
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

  /// `one` plays a trial. Trial n has the same seed, and so the same culprit, for bootsift and for git.
  static Score repeat(int trials, const std::function<void(Dice&, Score&)>& one) {
    Score score;
    for (int trial = 0; trial < trials; ++trial) {
      Dice dice(trial);
      one(dice, score);
    }
    return score;
  }

  [[nodiscard]] Score search(const BisectQuestion& question,
                             const std::function<Rig(Truth, Dice&)>& rig) const {
    return repeat(trials_, [&](Dice& dice, Score& score) {
      const std::uint32_t culprit = dice.below(question.parents.size());
      const Played played = play(question, rig(has_commit(question.parents, culprit), dice));
      score.add(played.found({culprit}), played.boots, played.builds);
    });
  }

  [[nodiscard]] Score search(const History& history, const Noise& noise) const {
    return search({.parents = history},
                  [&](Truth truth, Dice& dice) { return benchmark(std::move(truth), noise, dice); });
  }

  static std::string git(int trials, const History& history, const Noise& noise,
                         const std::function<GitResult(const GitTrial&)>& bisect) {
    const Score score = repeat(trials, [&](Dice& dice, Score& sum) {
      const std::uint32_t culprit = dice.below(history.size());
      const GitResult result = bisect(GitTrial(history, culprit, noise, dice));
      sum.add(result.named == culprit, result.steps + GitTrial::boots_of_the_ends, result.steps + 2);
    });
    return trials == 0
               ? "-"
               : fmt::format("{:5.1f}% {:4.1f} {:4.1f}", score.percent(), score.boots(), score.builds());
  }

  [[nodiscard]] std::string real_git(const GitRepository& repository, const History& history,
                                     const Noise& noise) const {
    return git(git_trials_, history, noise, [&](const GitTrial& trial) { return repository.bisect(trial); });
  }

  void table() {
    fmt::print(
        "\nStraight histories, simulated noise, {0} trials a cell. Means include the ends; targets are in "
        "brackets.\nGit's columns are exact, boots and builds: modelled as halving ({0} trials), and the "
        "real\n"
        "`git bisect run` (the first {1}).\n\n"
        "commits step/noise  exact           boots         builds               git, modelled     git, "
        "real\n",
        trials_, git_trials_);
    for (std::size_t size = 0; size < sizes.size(); ++size) {
      const History history = straight_history(sizes[size]);
      const GitRepository repository(history);
      for (const Target& target : targets) {
        const Noise noise{step, step / target.ratio};
        const Score score = search(history, noise);
        const bool is_met = score.percent() >= target.percent && score.boots() <= target.boots[size] &&
                            score.builds() <= target.builds[size];
        fmt::print("{:7} {:10} {:5.1f}% [{:4.1f}]  {:6.1f} [{:3}]  {:5.2f} [{:4.1f}] {:6}  {}  {}\n",
                   sizes[size], target.ratio, score.percent(), target.percent, score.boots(),
                   target.boots[size], score.builds(), target.builds[size], mark(is_met),
                   git(trials_, history, noise, halve), real_git(repository, history, noise));
      }
    }
  }

  void stress() {
    const BisectQuestion question{.parents = straight_history(sizes[0])};
    fmt::print("\n");
    for (const double sd : {0.01, 0.05}) {
      const Score score = repeat(trials_, [&](Dice& dice, Score& sum) {
        const Played played = play(question, benchmark([](const Point&) { return false; }, {0, sd}, dice));
        sum.add(!played.answer.culprits.empty(), played.boots, played.builds);
      });
      fmt::print("No regression, noise {:.0f}%: a culprit named in {:.1f}% [under 1], {:.1f} boots: {}\n",
                 100 * sd, score.percent(), score.boots(), mark(score.percent() < 1));
    }
    const Noise wild{step, step / 4, 0.02};
    const Score score = search(question.parents, wild);
    fmt::print("2% of boots wild, step/noise 4: {:.1f}% exact [97], {:.1f} boots: {} (git, modelled: {})\n",
               score.percent(), score.boots(), mark(score.percent() >= 97),
               git(trials_, question.parents, wild, halve));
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
    const Rig rig = benchmark(has_commit(question.parents, 40'000), {step, step / 4}, dice);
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
    const auto point = bisector->next();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double megabytes = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
    const bool is_new = point && std::ranges::count(log, *point, &Observation::point) == 0;
    fmt::print(
        "A new commit among 100,000 with merges, after {} observations: {:.2f} s [1], {:.0f} MB [200]: {}\n",
        log.size(), taken.count(), megabytes, mark(is_new && taken.count() < 1 && megabytes < 200));
  }

  void untargeted() const {
    const auto show = [](const std::string& what, const Score& score) {
      fmt::print("{}: {:.1f}% exact, {:.1f} boots, {:.1f} builds\n", what, score.percent(), score.boots(),
                 score.builds());
    };
    fmt::print("\nWithout targets, on 1,024 commits:\n");
    Dice shape(1);
    const History merged = merged_history(sizes[0], shape);
    const Noise noise{step, step / 4};
    show("With merges, step/noise 4", search(merged, noise));
    fmt::print("  git, real: {}\n", real_git(GitRepository(merged), merged, noise));
    for (const double rate : {1.0, 0.9, 0.5, 0.1}) {
      show(fmt::format("A test that fails in {:.0f}% of bad boots", 100 * rate),
           search({.parents = straight_history(sizes[0]), .is_measured = false},
                  [&](Truth truth, Dice& dice) { return test_failing(std::move(truth), rate, dice); }));
    }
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
