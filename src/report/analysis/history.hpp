#pragma once

#include "core/stats/effect.hpp"
#include "report/analysis/analysis.hpp"

namespace bootsift {

/// One config of one run, against that run's own baseline.
struct HistoryPoint {
  int run = 0;
  std::optional<Timestamp> started;
  std::string kernel;
  std::string baseline_kernel;
  Comparison comparison;
  Effect effect;
  /// Its place along History::places.
  std::size_t place = 0;

  /// Where the line stepped to this point.
  struct Step {
    Verdict verdict = Verdict::worse;
    /// This point over the one that it stepped from.
    double ratio = 1;
    std::string from_kernel;
  };
  std::optional<Step> step;

  /// Whether both ratios mean the same: they have one baseline, or both only change flags.
  [[nodiscard]] bool is_comparable_with(const HistoryPoint& other) const {
    return baseline_kernel == other.baseline_kernel ||
           (kernel == baseline_kernel && other.kernel == other.baseline_kernel);
  }
};

/// One metric, under one set of flags, across kernels and runs.
struct HistoryLine {
  Metric metric;
  std::string label;
  /// The config's flags and sysctls, and the baseline's.
  std::string settings;
  std::string baseline_settings;
  /// In the order of their places.
  std::vector<HistoryPoint> points;

  /// "syscall", or "syscall, pti=on vs pti=off".
  [[nodiscard]] std::string title() const;
};

struct History {
  std::string name;
  std::size_t runs = 0;
  /// Each kernel with a run that measured it. Kernels are in the order first seen, and then by run.
  std::vector<std::pair<std::string, int>> places;
  std::vector<HistoryLine> lines;
};

/// `runs` are those of one matrix plan, oldest first.
History follow_runs(const std::string& name, const std::vector<ReportInput>& runs);

}  // namespace bootsift
