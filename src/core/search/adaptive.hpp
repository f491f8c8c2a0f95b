#pragma once

#include "core/search/evidence.hpp"
#include "core/stats/design.hpp"

namespace bootsift {

/// How far a matrix is to go.
struct Goal {
  /// Every benchmark gets this many boots under every config. With looks, the doubtful ones get more.
  int boots = 5;
  Design design;
  /// The plan's benchmarks, and for each whether its doubt is a reason to boot.
  Strings benchmarks;
  std::vector<bool> decides;

  [[nodiscard]] int most_boots() const {
    return design.looks.empty() ? boots : std::max(boots, design.looks.back());
  }
};

Goal make_goal(const MeasureSettings& measure, const Strings& benchmarks);

/// By config and benchmark: whether some comparison that it takes part in has no final verdict yet.
std::vector<std::vector<bool>> find_doubts(const Evidence& evidence, const Goal& goal);

/// The goal of a finished run that is to have more boots: for what is still in doubt, or failing that for
/// all.
Goal extend_goal(Goal goal, const Evidence& evidence, int more_boots);

}  // namespace bootsift
