#include "core/search/matrix.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace bootsift {
namespace {

/// What one config still lacks.
struct Lack {
  /// The earliest round that a deciding benchmark lacks, if any does.
  std::optional<int> round;
  /// The benchmarks to run in that round.
  std::vector<std::size_t> benchmarks;
  int boots_to_next_look = 0;
};

Lack lack_of(const ConfigProgress& progress, const std::vector<bool>& doubts,
             const std::vector<bool>& dropped, const Goal& goal) {
  Lack lack;
  if (progress.retired) {
    return lack;
  }
  for (std::size_t benchmark = 0; benchmark < progress.benchmarks.size(); ++benchmark) {
    const int boots = progress.benchmarks[benchmark].boots;
    const auto look = std::ranges::upper_bound(goal.design.looks, boots);
    const bool goes_to_next_look = doubts[benchmark] && look != goal.design.looks.end();
    const int wanted = goes_to_next_look ? std::max(goal.boots, *look) : goal.boots;
    if (boots >= wanted || dropped[benchmark] || progress.benchmarks[benchmark].given_up) {
      continue;
    }
    lack.benchmarks.push_back(benchmark);
    if (boots < goal.boots || goal.decides[benchmark]) {
      lack.round = std::min(boots, lack.round.value_or(boots));
      lack.boots_to_next_look = std::max(lack.boots_to_next_look, wanted - boots);
    }
  }
  std::erase_if(lack.benchmarks,
                [&](std::size_t benchmark) { return progress.benchmarks[benchmark].boots > lack.round; });
  return lack;
}

std::vector<Lack> lacks_of(const Evidence& evidence, const Goal& goal) {
  const auto doubts = find_doubts(evidence, goal);
  std::vector<bool> dropped(goal.benchmarks.size());
  for (std::size_t benchmark = 0; benchmark < dropped.size(); ++benchmark) {
    dropped[benchmark] = is_dropped(evidence, benchmark);
  }
  std::vector<Lack> lacks(doubts.size());
  for (std::size_t config = 0; config < lacks.size(); ++config) {
    lacks[config] = lack_of(evidence.progress[config], doubts[config], dropped, goal);
  }
  return lacks;
}

}  // namespace

std::vector<std::size_t> round_order(std::size_t configs, int round) {
  std::vector<std::size_t> order(configs);
  std::iota(order.begin(), order.end(), 0);
  if (round >= 2 && configs > 2) {
    // std::shuffle may differ between standard libraries, and a run must outlast an upgrade.
    std::minstd_rand random(round / 2);
    random.discard(3);
    for (std::size_t i = configs - 1; i > 0; --i) {
      std::swap(order[i], order[random() % (i + 1)]);
    }
  }
  if (round % 2 == 1) {
    std::ranges::reverse(order);
  }
  return order;
}

bool is_dropped(const Evidence& evidence, std::size_t benchmark) {
  bool tried = false;
  for (const auto& config : evidence.progress) {
    const Attempts& attempts = config.benchmarks[benchmark];
    const bool failed = attempts.boots > 0 || attempts.given_up;
    if (attempts.fruitful > 0 || (!failed && !config.retired)) {
      return false;
    }
    tried = tried || failed;
  }
  return tried;
}

Choice choose_in_matrix(const Evidence& evidence, const Goal& goal) {
  const auto lacks = lacks_of(evidence, goal);
  std::optional<int> round;
  for (const auto& lack : lacks) {
    if (lack.round) {
      round = std::min(*lack.round, round.value_or(*lack.round));
    }
  }
  if (!round) {
    return SearchOver{};
  }
  const auto order = round_order(lacks.size(), *round);
  const std::size_t config =
      *std::ranges::find(order, round, [&](std::size_t each) { return lacks[each].round; });
  const auto has_had_round = [&](const ConfigProgress& progress) {
    return std::ranges::any_of(progress.benchmarks,
                               [&](const Attempts& attempts) { return attempts.boots > round; });
  };
  // Part of a first round is better than nothing; part of a later one is not.
  const bool opens_round = *round > 0 && std::ranges::none_of(evidence.progress, has_had_round);
  return Trial{config, lacks[config].benchmarks,
               opens_round ? static_cast<int>(std::ranges::count(lacks, round, &Lack::round)) : 1};
}

int matrix_trials_left(const Evidence& evidence, const Goal& goal) {
  int left = 0;
  for (const auto& lack : lacks_of(evidence, goal)) {
    left += lack.boots_to_next_look;
  }
  return left;
}

}  // namespace bootsift
