#include "search/matrix.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace bootsift {
namespace {

/// For one config: the earliest round that some benchmark still lacks, and the benchmarks that lack it.
struct Lack {
  int round = 0;
  std::vector<std::size_t> benchmarks;
};

std::vector<Lack> lacks_of(const Evidence& evidence, int boots) {
  std::vector<Lack> lacks(evidence.progress.size(), Lack{boots});
  const std::size_t benchmarks = lacks.empty() ? 0 : evidence.progress.front().benchmarks.size();
  for (std::size_t benchmark = 0; benchmark < benchmarks; ++benchmark) {
    if (is_dropped(evidence, benchmark)) {
      continue;
    }
    for (std::size_t config = 0; config < lacks.size(); ++config) {
      const Attempts& attempts = evidence.progress[config].benchmarks[benchmark];
      Lack& lack = lacks[config];
      if (evidence.progress[config].retired || attempts.given_up || attempts.boots > lack.round) {
        continue;
      }
      if (attempts.boots < lack.round) {
        lack = {attempts.boots};
      }
      lack.benchmarks.push_back(benchmark);
    }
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

Choice choose_in_matrix(const Evidence& evidence, int boots) {
  const auto lacks = lacks_of(evidence, boots);
  const int round = lacks.empty() ? boots : std::ranges::min_element(lacks, {}, &Lack::round)->round;
  if (round < boots) {
    for (const std::size_t config : round_order(lacks.size(), round)) {
      if (lacks[config].round == round) {
        return Trial{config, lacks[config].benchmarks};
      }
    }
  }
  return SearchOver{};
}

int matrix_trials_left(const Evidence& evidence, int boots) {
  int left = 0;
  for (const auto& lack : lacks_of(evidence, boots)) {
    left += boots - lack.round;
  }
  return left;
}

}  // namespace bootsift
