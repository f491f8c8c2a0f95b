#include "core/search/split.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <limits>

namespace bootsift::engine {
namespace {

// Exact sums over every commit's ancestors are quadratic where there are merges. So the suspects are stood
// for by this many evenly spaced draws, and each commit inherits the set of draws among its ancestors.
constexpr std::size_t draws = 256;

enum class Status : std::uint8_t { untried, tested, untestable };
constexpr std::uint32_t far_away = std::numeric_limits<std::uint32_t>::max() / 2;

/// For each commit, how many of the draws are it or its ancestors.
std::vector<std::uint16_t> draws_held(const SplitQuestion& question) {
  const Parents& parents = question.partition.parents();
  std::vector<std::bitset<draws>> sets(1);
  std::vector<std::uint16_t> sizes(1);
  std::vector<std::uint32_t> set_of(parents.size());
  std::vector<std::uint16_t> held(parents.size());
  double chance_so_far = 0;
  std::size_t drawn = 0;
  const auto is_draw_due = [&] {
    return drawn < draws && chance_so_far * draws > static_cast<double>(drawn) + 0.5;
  };
  for (Commit commit = 0; commit < parents.size(); ++commit) {
    chance_so_far += question.chance_each[question.partition.cell_of(commit)] * question.prior[commit];
    if (parents[commit].size() == 1 && !is_draw_due()) {
      set_of[commit] = set_of[parents[commit].front()];
    } else {
      std::bitset<draws> set;
      for (const Commit parent : parents[commit]) {
        set |= sets[set_of[parent]];
      }
      while (is_draw_due()) {
        set.set(drawn++);
      }
      set_of[commit] = static_cast<std::uint32_t>(sets.size());
      sets.push_back(set);
      sizes.push_back(static_cast<std::uint16_t>(set.count()));
    }
    held[commit] = sizes[set_of[commit]];
  }
  return held;
}

std::vector<Status> statuses_of(std::size_t commits, const std::vector<Commit>& tested,
                                const std::vector<Commit>& untestable) {
  std::vector<Status> statuses(commits);
  for (const Commit commit : tested) {
    statuses[commit] = Status::tested;
  }
  for (const Commit commit : untestable) {
    statuses[commit] = Status::untestable;
  }
  return statuses;
}

}  // namespace

std::vector<double> chances_of_testing(const Parents& parents, const std::vector<Commit>& tested,
                                       const std::vector<Commit>& untestable) {
  const auto statuses = statuses_of(parents.size(), tested, untestable);
  constexpr double even_odds_distance = 8;
  constexpr double between_two = 1e-4;
  std::vector<std::uint32_t> behind(parents.size(), far_away);
  std::vector<std::uint32_t> ahead(parents.size(), far_away);
  const auto passed_on = [&](const std::vector<std::uint32_t>& distances, Commit from) {
    if (statuses[from] == Status::untried) {
      return distances[from] + 1;
    }
    return statuses[from] == Status::untestable ? 1 : far_away;
  };
  for (Commit commit = 0; commit < parents.size(); ++commit) {
    for (const Commit parent : parents[commit]) {
      behind[commit] = std::min(behind[commit], passed_on(behind, parent));
    }
  }
  std::vector<double> chances(parents.size());
  for (auto commit = static_cast<Commit>(parents.size()); commit-- > 0;) {
    for (const Commit parent : parents[commit]) {
      ahead[parent] = std::min(ahead[parent], passed_on(ahead, commit));
    }
    const auto [nearer, farther] = std::minmax(behind[commit], ahead[commit]);
    chances[commit] = nearer / (nearer + even_odds_distance) * (farther < far_away ? between_two : 1);
  }
  return chances;
}

std::optional<Split> best_split(const SplitQuestion& question) {
  const Parents& parents = question.partition.parents();
  const auto statuses = statuses_of(parents.size(), question.tested, question.untestable);
  std::array<double, draws + 1> worth_of{};
  for (std::size_t count = 1; count < draws; ++count) {
    worth_of[count] = question.worth(static_cast<double>(count) / draws);
  }
  // A commit at the very edge of a long range has all the draws on one side, yet may divide it.
  const double worth_at_edge = question.worth(0.5 / draws);
  const auto is_in_main_cell = [&](Commit commit) {
    const std::size_t cell = question.partition.cell_of(commit);
    const std::uint32_t size = question.partition.size_of(cell);
    return size > draws && question.chance_each[cell] * question.prior[commit] * size > 0.5;
  };
  const auto held = draws_held(question);
  const auto chances = question.untestable.empty()
                           ? std::vector<double>()
                           : chances_of_testing(parents, question.tested, question.untestable);

  std::optional<Split> best;
  double best_expected = 0;
  for (Commit commit = 0; commit < parents.size(); ++commit) {
    const double worth =
        held[commit] % draws == 0 && is_in_main_cell(commit) ? worth_at_edge : worth_of[held[commit]];
    const double expected = chances.empty() ? worth : worth * chances[commit];
    if (expected > best_expected && statuses[commit] == Status::untried &&
        question.is_open[question.partition.cell_of(commit)]) {
      best = Split{commit, worth};
      best_expected = expected;
    }
  }
  return best;
}

}  // namespace bootsift::engine
