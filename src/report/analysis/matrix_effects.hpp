#pragma once

#include "core/base/text.hpp"
#include "core/model/results.hpp"

namespace bootsift {

/// What moving one axis from its first value to another does, over all values of the other axes.
struct AxisEffect {
  std::string axis;
  std::string from;
  std::string to;
  /// By kernel. The geometric mean of all judged metrics, below 1 when worse.
  std::vector<std::optional<double>> ratios;
};

/// The configs of a matrix, laid out as it was written.
struct MatrixGrid {
  Strings kernels;
  Strings settings;
  /// By the places of its settings and its kernel in those lists: an index into Results::configs.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> cells;
  std::vector<AxisEffect> effects;
};

/// Empty unless some config has axes.
MatrixGrid matrix_grid(const Results& results);

}  // namespace bootsift
