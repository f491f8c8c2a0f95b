#include "report/analysis/matrix_effects.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/comparison.hpp"

namespace bootsift {
namespace {

using AxisValues = std::vector<std::pair<std::string, std::string>>;

std::size_t place_in(Strings& list, const std::string& text) {
  add_once(list, text);
  return std::ranges::find(list, text) - list.begin();
}

std::optional<double> effect_on(const Results& results, const std::string& kernel, const AxisEffect& effect) {
  std::vector<double> gains;
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    AxisValues wanted = results.configs[config].axes;
    const auto moved = std::ranges::find(wanted, std::pair(effect.axis, effect.to));
    if (results.configs[config].kernel != kernel || moved == wanted.end()) {
      continue;
    }
    moved->second = effect.from;
    const auto reference = std::ranges::find_if(results.configs, [&](const ConfigResult& other) {
      return other.kernel == kernel && other.axes == wanted;
    });
    if (reference == results.configs.end()) {
      continue;
    }
    const auto reference_index = static_cast<std::size_t>(reference - results.configs.begin());
    if (const auto ratio = overall_ratio(results, {reference_index, config})) {
      gains.push_back(std::log(*ratio));
    }
  }
  return gains.empty() ? std::nullopt : std::optional(std::exp(level_of(gains).mean));
}

}  // namespace

MatrixGrid matrix_grid(const Results& results) {
  MatrixGrid grid;
  Strings axes;
  std::map<std::string, Strings> values;
  for (std::size_t index = 0; index < results.configs.size(); ++index) {
    const ConfigResult& config = results.configs[index];
    if (config.axes.empty()) {
      continue;
    }
    const std::size_t row = place_in(grid.flags, config.flags);
    const std::size_t column = place_in(grid.kernels, config.kernel);
    grid.cells.resize(grid.flags.size());
    for (auto& cells : grid.cells) {
      cells.resize(grid.kernels.size());
    }
    grid.cells[row][column] = grid.cells[row][column].value_or(index);
    for (const auto& [axis, value] : config.axes) {
      add_once(axes, axis);
      add_once(values[axis], value);
    }
  }
  for (const auto& axis : axes) {
    for (std::size_t i = 1; i < values[axis].size(); ++i) {
      AxisEffect effect{axis, values[axis].front(), values[axis][i]};
      for (const auto& kernel : grid.kernels) {
        effect.ratios.push_back(effect_on(results, kernel, effect));
      }
      grid.effects.push_back(effect);
    }
  }
  return grid;
}

}  // namespace bootsift
