#include "core/search/adaptive.hpp"

#include <algorithm>

#include "core/stats/comparison.hpp"

namespace bootsift {

Goal make_goal(const MeasureSettings& measure, const Strings& benchmarks) {
  Goal goal{.design = {.margin_percent = measure.margin_percent}, .benchmarks = benchmarks};
  if (!measure.boots) {
    goal.design = sequential_design(measure.max_boots, measure.margin_percent);
  }
  goal.boots = measure.boots ? *measure.boots : goal.design.looks.front();
  for (const auto& name : benchmarks) {
    goal.decides.push_back(measure.decide.empty() || is_one_of(name, measure.decide));
  }
  return goal;
}

std::vector<std::vector<bool>> find_doubts(const Evidence& evidence, const Goal& goal) {
  std::vector<std::vector<bool>> doubts(evidence.progress.size(), std::vector<bool>(goal.benchmarks.size()));
  if (goal.design.looks.empty()) {
    return doubts;
  }
  const auto can_go_on = [&](std::size_t config, std::size_t benchmark) {
    return !evidence.progress[config].retired && !evidence.progress[config].benchmarks.at(benchmark).given_up;
  };
  const Results& results = evidence.results;
  for (const auto& [pair, metric] : open_comparisons(results, choose_pairs(results).pairs, goal.design)) {
    const auto benchmark = static_cast<std::size_t>(
        std::ranges::find(goal.benchmarks, results.metrics[metric].benchmark) - goal.benchmarks.begin());
    if (can_go_on(pair.reference, benchmark) && can_go_on(pair.config, benchmark)) {
      doubts[pair.reference][benchmark] = true;
      doubts[pair.config][benchmark] = true;
    }
  }
  return doubts;
}

Goal extend_goal(Goal goal, const Evidence& evidence, int more_boots) {
  const auto doubts = find_doubts(evidence, goal);
  bool in_doubt = false;
  int boots_so_far = 0;
  for (std::size_t config = 0; config < doubts.size(); ++config) {
    for (std::size_t benchmark = 0; benchmark < goal.benchmarks.size(); ++benchmark) {
      in_doubt = in_doubt || (doubts[config][benchmark] && goal.decides[benchmark]);
      boots_so_far = std::max(boots_so_far, evidence.progress[config].benchmarks[benchmark].boots);
    }
  }
  if (!in_doubt) {
    goal.boots = boots_so_far + more_boots;
  }
  if (auto& looks = goal.design.looks; !looks.empty() && boots_so_far + more_boots > looks.back()) {
    looks.push_back(boots_so_far + more_boots);
  }
  return goal;
}

}  // namespace bootsift
