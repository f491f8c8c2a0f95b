#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/model/better.hpp"
#include "core/stats/estimate.hpp"

namespace bootsift {

enum class Verdict { better, worse, same, inconclusive };

std::string_view verdict_name(Verdict verdict);

inline bool is_change(std::optional<Verdict> verdict) {
  return verdict == Verdict::better || verdict == Verdict::worse;
}

/// The rules of one look at the data.
struct Look {
  /// The chance of any false "better" or "worse" among all the comparisons.
  double alpha = 0.05;
  double margin_percent = 2;
};

struct Measured {
  /// Without a test the verdict is "inconclusive", and the others are not corrected for it.
  std::optional<WelchTest> test;
  Better better = Better::lower;
  /// From an earlier look, and final.
  std::optional<Verdict> settled;
  /// It has no test at this look, but the others are corrected for it all the same.
  bool is_pending = false;
  /// A variance that a change must also stand out from. It has no part in "same".
  double luck = 0;
  /// Of a second test, which a change must pass too.
  double second_p_value = 0;
};

/// Which hypotheses Holm's procedure rejects, in the order given.
std::vector<bool> holm_rejections(const std::vector<double>& p_values, double alpha);

/// One verdict each, for a family of comparisons that share the chance of a false alarm.
std::vector<Verdict> judge_family(const std::vector<Measured>& family, const Look& look);

}  // namespace bootsift
