#include "core/search/findings.hpp"

#include <algorithm>

namespace bootsift::engine {
namespace {

/// Stretches that meet become one.
std::vector<std::pair<Point, Point>> joined(std::vector<Stretch> stretches) {
  std::ranges::sort(stretches, {}, &Stretch::high);
  std::vector<std::pair<Point, Point>> pairs;
  for (const auto& [low, high] : stretches) {
    if (!pairs.empty() && pairs.back().second == point_at(low)) {
      pairs.back().second = {high};
    } else {
      pairs.emplace_back(point_at(low), Point{high});
    }
  }
  return pairs;
}

}  // namespace

void Findings::add(Finding finding) {
  steps.push_back(std::move(finding));
  std::ranges::stable_sort(steps, std::ranges::greater{}, &Finding::size);
}

void Findings::conclude(BisectAnswer& answer, double confidence) const {
  using Outcome = BisectAnswer::Outcome;
  static_assert(Outcome::found < Outcome::likely && Outcome::likely < Outcome::range);
  std::vector<Stretch> slopes = gentle;
  if (steps.empty()) {
    slopes.insert(slopes.end(), nearly_flat.begin(), nearly_flat.end());
  }
  answer.gradual = joined(std::move(slopes));
  if (steps.empty()) {
    return;
  }
  const Finding& surest = *std::ranges::min_element(steps, {}, &Finding::outcome);
  answer.outcome = surest.outcome;
  answer.step = surest.step;
  answer.suspects.clear();
  if (surest.outcome != Outcome::likely) {
    answer.confidence = confidence;
  }
  for (const Finding& finding : steps) {
    if (finding.outcome == surest.outcome && surest.outcome != Outcome::range) {
      answer.culprits.push_back(finding.members.front());
      answer.steps.push_back({finding.members.front(), finding.step});
    } else if (&finding == &surest) {
      answer.culprits = finding.members;
    } else {
      answer.rest.emplace_back(finding.before, finding.after);
    }
  }
  for (const auto& [low, high] : unsolved) {
    answer.rest.emplace_back(point_at(low), Point{high});
  }
  std::erase_if(answer.acquitted,
                [&](Commit commit) { return std::ranges::count(answer.culprits, commit) > 0; });
}

}  // namespace bootsift::engine
