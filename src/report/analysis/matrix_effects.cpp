#include "report/analysis/matrix_effects.hpp"

#include <cmath>

#include "core/stats/comparison.hpp"

namespace bootsift {
namespace {

/// Texts in the order first seen.
class Places {
 public:
  std::size_t of(const std::string& text) {
    const auto [place, is_new] = places_.try_emplace(text, list_.size());
    if (is_new) {
      list_.push_back(text);
    }
    return place->second;
  }
  [[nodiscard]] const Strings& list() const { return list_; }

 private:
  Strings list_;
  std::map<std::string, std::size_t> places_;
};

std::vector<AxisEffect> axis_effects(const Results& results, Places& kernels) {
  Places axes;
  std::map<std::string, Places> values;
  std::map<std::pair<std::string, Variables>, std::size_t> configs;
  for (std::size_t index = 0; index < results.configs.size(); ++index) {
    const ConfigResult& config = results.configs[index];
    for (const auto& [axis, value] : config.axes) {
      axes.of(axis);
      values[axis].of(value);
    }
    if (!config.axes.empty() && has_samples(config)) {
      configs.try_emplace({config.kernel, {config.axes.begin(), config.axes.end()}}, index);
    }
  }
  // By axis and value, and then by kernel.
  std::map<std::pair<std::size_t, std::size_t>, std::map<std::size_t, std::vector<double>>> gains;
  for (const auto& [key, config] : configs) {
    for (const auto& [axis, value] : key.second) {
      auto first = key;
      first.second[axis] = values[axis].list().front();
      if (const auto reference = configs.find(first);
          reference != configs.end() && reference->second != config) {
        if (const auto ratio = overall_ratio(results, {reference->second, config})) {
          gains[{axes.of(axis), values[axis].of(value)}][kernels.of(key.first)].push_back(std::log(*ratio));
        }
      }
    }
  }
  std::vector<AxisEffect> effects;
  for (const auto& [place, by_kernel] : gains) {
    const std::string& axis = axes.list()[place.first];
    AxisEffect& effect = effects.emplace_back(
        AxisEffect{axis, values[axis].list().front(), values[axis].list()[place.second]});
    effect.ratios.resize(kernels.list().size());
    for (const auto& [kernel, logs] : by_kernel) {
      effect.ratios[kernel] = std::exp(level_of(logs).mean);
    }
  }
  // With one axis, these would only repeat the grid.
  return axes.list().size() > 1 ? effects : std::vector<AxisEffect>{};
}

}  // namespace

MatrixGrid matrix_grid(const Results& results) {
  Places kernels;
  Places settings;
  MatrixGrid grid;
  for (std::size_t index = 0; index < results.configs.size(); ++index) {
    if (const ConfigResult& config = results.configs[index]; !config.axes.empty()) {
      grid.cells.try_emplace({settings.of(config.settings()), kernels.of(config.kernel)}, index);
    }
  }
  grid.effects = axis_effects(results, kernels);
  grid.kernels = kernels.list();
  grid.settings = settings.list();
  return grid;
}

}  // namespace bootsift
