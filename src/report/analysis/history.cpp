#include "report/analysis/history.hpp"

#include <cmath>
#include <span>

namespace bootsift {
namespace {

class LineCollector {
 public:
  void add_run(const ReportInput& input) {
    const Analysis analysis = analyse(input);
    const auto& configs = input.results.configs;
    // A config that stands in for a baseline with no results would give the ratios another meaning.
    for (const auto& pair : std::span(analysis.pairs).first(analysis.planned_pairs)) {
      for (const auto& comparison : pair.metrics) {
        const auto effect = effect_of(input.results, comparison, pair.pair, input.design);
        if (effect && pair.pair.reference == 0) {
          const ConfigResult& config = configs[pair.pair.config];
          add_once(kernels_, config.kernel);
          line_for({input.results.metrics[comparison.metric], analysis.labels[comparison.metric],
                    config.settings(), configs.front().settings()})
              .points.push_back({input.run.value_or(0), input.started, config.kernel, configs.front().kernel,
                                 comparison, *effect});
        }
      }
    }
  }

  /// Puts each line's points in the order of the places.
  void finish(History& history) {
    std::map<std::pair<std::ptrdiff_t, int>, std::size_t> places;
    const auto key_of = [&](const HistoryPoint& point) {
      return std::pair(std::ranges::find(kernels_, point.kernel) - kernels_.begin(), point.run);
    };
    for (const auto& line : lines_) {
      for (const auto& point : line.points) {
        places[key_of(point)];
      }
    }
    for (auto& [key, place] : places) {
      place = history.places.size();
      history.places.emplace_back(kernels_[key.first], key.second);
    }
    for (auto& line : lines_) {
      for (auto& point : line.points) {
        point.place = places[key_of(point)];
      }
      std::ranges::stable_sort(line.points, {}, &HistoryPoint::place);
    }
    history.lines = std::move(lines_);
  }

 private:
  HistoryLine& line_for(HistoryLine blank) {
    const auto [known, is_new] =
        indexes_.try_emplace({blank.metric.benchmark, blank.metric.name, spelling(blank.metric.better),
                              blank.settings, blank.baseline_settings},
                             lines_.size());
    return is_new ? lines_.emplace_back(std::move(blank)) : lines_[known->second];
  }

  Strings kernels_;
  std::vector<HistoryLine> lines_;
  std::map<Strings, std::size_t> indexes_;
};

/// The nearest earlier point that is comparable.
/// A kernel that has none steps from its own baseline, so that a new baseline is no step by itself.
std::optional<std::pair<std::string, Effect>> level_before(const HistoryLine& line, std::size_t index) {
  const HistoryPoint& point = line.points[index];
  while (index-- > 0) {
    const HistoryPoint& earlier = line.points[index];
    if (earlier.is_comparable_with(point) && earlier.effect.variance > 0) {
      return std::pair(earlier.kernel, earlier.effect);
    }
  }
  return line.settings == line.baseline_settings ? std::optional(std::pair(point.baseline_kernel, Effect{}))
                                                 : std::nullopt;
}

/// All steps of all lines share one chance of a false alarm.
void mark_steps(std::vector<HistoryLine>& lines, const Look& look) {
  std::vector<Measured> family;
  std::vector<std::pair<HistoryPoint*, std::string>> tested;
  for (auto& line : lines) {
    for (std::size_t index = 0; index < line.points.size(); ++index) {
      HistoryPoint& point = line.points[index];
      if (const auto before = level_before(line, index)) {
        const auto& [kernel, level] = *before;
        family.push_back({.test = test_step(level, point.effect),
                          .better = line.metric.better,
                          .luck = level.luck + point.effect.luck});
        tested.emplace_back(&point, kernel);
      }
    }
  }
  const std::vector<Verdict> verdicts = judge_family(family, look);
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    if (is_change(verdicts[index])) {
      tested[index].first->step = {verdicts[index], std::exp(family[index].test.value().difference),
                                   tested[index].second};
    }
  }
}

}  // namespace

std::string HistoryLine::title() const {
  const auto or_default = [](const std::string& words) { return words.empty() ? "default" : words; };
  return settings == baseline_settings
             ? label
             : label + ", " + or_default(settings) + " vs " + or_default(baseline_settings);
}

History follow_runs(const std::string& name, const std::vector<ReportInput>& runs) {
  History history{name, runs.size()};
  LineCollector lines;
  Look look;
  for (const auto& run : runs) {
    lines.add_run(run);
    look = {std::min(look.alpha, run.design.alpha_a_look()), run.design.margin_percent};
  }
  lines.finish(history);
  mark_steps(history.lines, look);
  return history;
}

}  // namespace bootsift
