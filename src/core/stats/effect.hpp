#pragma once

#include <span>

#include "core/stats/comparison.hpp"

namespace bootsift {

/// A change that was measured within one run, as the logarithm of its ratio. Unlike values, such changes can
/// be compared between machines and between weeks.
struct Effect {
  double change = 0;
  /// Both are 0 where there were too few boots to tell.
  double variance = 0;
  double degrees_of_freedom = 0;
  /// As WelchTest::rounding.
  double rounding = 0;
  /// As Measured::luck.
  double luck = 0;
};

/// Nothing for a change that has no ratio, or no verdict.
std::optional<Effect> effect_of(const Results& results, const Comparison& comparison, ConfigPair pair,
                                const Design& design);

/// The mean of one or more, which allows for their own noise only.
Effect mean_effect(std::span<const Effect> effects);

/// Tests the mean of two or more machines' effects. Each counts once, and the error is taken from the spread
/// between them, unless their own noise gives a larger one.
WelchTest test_across_machines(std::span<const Effect> machines);

/// The median of the machines' changes.
double usual_change(std::span<const Effect> machines);

/// Those that lie further from that than the margin, the others' spread and their own noise can explain. Each
/// is named by chance with a probability of at most about `alpha`.
std::vector<std::size_t> dissenters(std::span<const Effect> machines, double margin_percent, double alpha);

/// Tests `to` minus `from`. Nothing if the noise of `to` is not known.
std::optional<WelchTest> test_step(const Effect& from, const Effect& to);

}  // namespace bootsift
