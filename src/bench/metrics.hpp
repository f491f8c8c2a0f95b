#pragma once

#include <array>

#include "plan/pattern.hpp"
#include "plan/plan.hpp"
#include "stats/results.hpp"
#include "system/process.hpp"

namespace bootsift {

struct Reading {
  Metric metric;
  double value = 0;
};

/// Finds a benchmark's metrics in one execution's output, of any length, in bounded memory.
class MetricReader {
 public:
  explicit MetricReader(const Benchmark& benchmark);

  void take(Stream stream, std::string_view bytes);

  /// Each metric's last match in standard output, or failing that in standard error; the times, if the
  /// benchmark has no metrics. A metric that is missing or is no number is an Error.
  std::vector<Reading> finish(const Outcome& outcome);

 private:
  struct Source {
    std::string unread;
    /// By metric.
    std::vector<std::optional<std::string>> last_match;
  };

  void scan(Source& source, std::size_t length);

  const Benchmark& benchmark_;
  std::vector<Pattern> patterns_;
  std::array<Source, 2> sources_;
};

}  // namespace bootsift
