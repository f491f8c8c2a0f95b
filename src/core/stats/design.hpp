#pragma once

#include <vector>

namespace bootsift {

/// The standard deviation that is allowed for the luck of one build: see ConfigResult::build.
constexpr double build_luck_percent = 2;

/// When the data is looked at, and by what rules.
struct Design {
  /// The chance of any false "better" or "worse" among all the comparisons and all the looks.
  double alpha = 0.05;
  double margin_percent = 2;
  /// The numbers of boots a side at which verdicts are given, and become final. With none, there is one look,
  /// at all the data.
  std::vector<int> looks;
  /// How many of the looks share alpha. Any after them were added by `continue`, and get as large a share
  /// again.
  std::size_t planned_looks = 1;
  /// The standard deviation between boots that is assumed for a side of which there is only one log.
  double boot_noise_percent = 2;

  [[nodiscard]] double alpha_a_look() const { return alpha / static_cast<double>(planned_looks); }
};

/// Looks at 5, 8, 12, 20 boots and on, each half as many again, and at the cap.
Design sequential_design(int cap, double margin_percent);

}  // namespace bootsift
