#pragma once

#include "core/model/machine_label.hpp"
#include "core/model/phase.hpp"
#include "core/stats/comparison.hpp"
#include "report/analysis/gate.hpp"

namespace bootsift {

/// One run among those of several machines.
struct FleetRun {
  /// Its machine's name, with the run's number if the machine has several.
  std::string label;
  MachineLabel machine;
  std::optional<int> run;
  Phase state = Phase::done;
  int boots = 0;
  /// The baseline's.
  std::string kernel;
};

struct Dissent {
  std::string machine;
  std::size_t metric = 0;
  /// Its own ratio, and the median of all.
  double ratio = 1;
  double usual_ratio = 1;
};

/// One pair of configs, over two or more machines that are alike.
struct CombinedChange {
  std::string hardware;
  /// As pair_subject(), which is the same on each machine.
  std::string subject;
  std::size_t machines = 0;
  /// Its values are geometric means over the machines, and its `pair` is one machine's.
  PairComparison change;
  /// For each of its metrics, how many machines have a ratio.
  std::vector<std::size_t> machines_by_metric;
  /// Indexes into Analysis::pairs.
  std::vector<std::size_t> members;
  std::vector<Dissent> dissents;
};

/// What a report of several runs has beside their pairs.
struct Fleet {
  std::vector<FleetRun> runs;
  /// By config: an index into `runs`.
  std::vector<std::size_t> run_of;
  /// By index into Analysis::pairs: as pair_subject(), within its own run.
  Strings subjects;
  std::vector<CombinedChange> combined;
  Gate gate;

  [[nodiscard]] const FleetRun& run_with(std::size_t config) const { return runs.at(run_of.at(config)); }
};

}  // namespace bootsift
