#pragma once

#include "core/model/plan.hpp"
#include "core/model/results.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

struct Rehearsal {
  std::vector<std::pair<Metric, std::vector<double>>> samples;
  std::optional<std::string> failure;
  /// After a failure: the end of what the benchmark printed.
  std::string last_output;
  Duration took{};
};

/// Runs one benchmark now, exactly as a trial would, and keeps only how long it took and which modules it
/// had.
Rehearsal rehearse(const Machine& machine, const Plan& plan, const Benchmark& benchmark);

}  // namespace bootsift
