#include "bench/metrics.hpp"

#include "system/error.hpp"

namespace bootsift {

MetricReader::MetricReader(const Benchmark& benchmark) : benchmark_(benchmark) {
  for (const auto& rule : benchmark.metrics) {
    patterns_.emplace_back(rule.regex);
  }
  for (auto& source : sources_) {
    source.last_match.resize(patterns_.size());
  }
}

void MetricReader::scan(Source& source, std::size_t length) {
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (const auto match = patterns_[i].last_capture(std::string_view(source.unread).substr(0, length))) {
      source.last_match[i] = *match;
    }
  }
}

void MetricReader::take(Stream stream, std::string_view bytes) {
  // Ordinary output is searched once the benchmark is over. A flood is searched in windows of whole lines,
  // which overlap so that a match can span lines.
  constexpr std::size_t overlap = 64 << 10;
  if (patterns_.empty()) {
    return;
  }
  Source& source = sources_[static_cast<std::size_t>(stream)];
  source.unread += bytes;
  if (source.unread.size() < mebibyte) {
    return;
  }
  const std::size_t line_end = source.unread.rfind('\n') + 1;
  const std::size_t length = line_end > 2 * overlap ? line_end : source.unread.size();
  scan(source, length);
  const std::size_t kept = source.unread.find('\n', length - overlap);
  source.unread.erase(0, kept < length ? kept + 1 : length - overlap);
}

std::vector<Reading> MetricReader::finish(const Outcome& outcome) {
  const std::string& name = benchmark_.name;
  if (patterns_.empty()) {
    return {{{name, "elapsed", "s", Better::lower}, outcome.elapsed},
            {{name, "user", "s", Better::lower, false}, outcome.user},
            {{name, "system", "s", Better::lower, false}, outcome.system}};
  }
  for (auto& source : sources_) {
    scan(source, source.unread.size());
  }
  std::vector<Reading> readings;
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    const MetricRule& rule = benchmark_.metrics[i];
    const auto& match = sources_[0].last_match[i] ? sources_[0].last_match[i] : sources_[1].last_match[i];
    if (!match) {
      throw Error("printed no result: nothing matches the metric '{}', which is '{}'", rule.name, rule.regex);
    }
    const auto value = to_double(trim(*match));
    if (!value) {
      throw Error("printed no result: the metric '{}' matched '{}', which is not a number", rule.name,
                  printable(match->substr(0, 60)));
    }
    readings.push_back({{name, rule.name, rule.unit, rule.better}, *value});
  }
  return readings;
}

}  // namespace bootsift
