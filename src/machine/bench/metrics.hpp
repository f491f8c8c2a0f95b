#pragma once

#include <array>

#include "core/metrics/metrics_rule.hpp"
#include "core/model/sample.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// Finds a benchmark's metrics in one execution's output, of any length, in bounded memory.
class MetricReader {
 public:
  explicit MetricReader(const Benchmark& benchmark);

  void take(Stream stream, std::string_view bytes);

  /// Each metric's last match in standard output, or failing that in standard error; the times, if the
  /// benchmark has no metrics. A reported error, or a metric that is missing or is no number, is an Error.
  std::vector<Reading> finish(const Outcome& outcome);

  /// Of the readings that finish() gave.
  [[nodiscard]] const LooseWords& loose_words() const { return loose_words_; }

 private:
  struct Source {
    std::string unread;
    /// By metric.
    std::vector<RuleSearch> searches;
  };

  /// Searches the first `length` bytes and drops them, but for at most `overlap` at their end.
  void scan(Source& source, std::size_t length, std::size_t overlap);
  void collect(std::size_t index, std::vector<Reading>& readings);

  const Benchmark& benchmark_;
  std::vector<Pattern> error_patterns_;
  std::optional<std::string> reported_error_;
  std::array<Source, 2> sources_;
  LooseWords loose_words_;
};

}  // namespace bootsift
