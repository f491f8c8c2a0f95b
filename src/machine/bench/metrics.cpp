#include "machine/bench/metrics.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/output_text.hpp"

namespace bootsift {
namespace {

std::string line_around(std::string_view text, std::string_view part) {
  constexpr std::size_t most_before = 100;
  constexpr std::size_t longest = 200;
  const std::size_t at = part.data() - text.data();
  const std::size_t newline = text.substr(0, at).rfind('\n');
  const std::size_t line_start = newline == std::string_view::npos ? 0 : newline + 1;
  const std::size_t begin = at - std::min(at - line_start, most_before);
  const std::string_view rest = text.substr(begin, longest);
  return printable(trim(rest.substr(0, rest.find('\n'))));
}

Error nothing_matches(const MetricRule& rule) {
  return Error("printed no result: nothing matches the metric '{}', which is '{}'{}", rule.name, rule.regex,
               rule.section.empty() ? "" : fmt::format(" after '{}'", rule.section));
}

void check_names(const Benchmark& benchmark, const std::vector<Reading>& readings) {
  Strings names;
  for (const auto& reading : readings) {
    if (is_one_of(reading.metric.name, names)) {
      throw Error("printed no result: two metrics are named '{}'. Capture what tells them apart",
                  reading.metric.name);
    }
    names.push_back(reading.metric.name);
  }
  if (!benchmark.deciding_metric.empty() && !is_one_of(benchmark.deciding_metric, names)) {
    throw Error("printed no result for '{}'. It gave: {}", benchmark.deciding_metric, join(names, ", "));
  }
}

}  // namespace

MetricReader::MetricReader(const Benchmark& benchmark)
    : benchmark_(benchmark), error_patterns_(benchmark.errors.begin(), benchmark.errors.end()) {
  for (auto& source : sources_) {
    for (const auto& rule : benchmark.metrics) {
      source.searches.emplace_back(rule);
    }
  }
}

void MetricReader::scan(Source& source, std::size_t length, std::size_t overlap) {
  const std::string window = plain_output(std::string_view(source.unread).substr(0, length));
  const std::size_t least = window.size() - std::min(window.size(), overlap);
  const std::size_t line_end = window.find('\n', least);
  const std::size_t next = least > 0 && line_end < window.size() ? line_end + 1 : least;
  for (auto& search : source.searches) {
    search.search(window, next);
  }
  for (const auto& pattern : error_patterns_) {
    pattern.for_each_match(window, [&](const Match& match) {
      if (!reported_error_ && !match[0].empty()) {
        reported_error_ = line_around(window, match[0]);
      }
    });
  }
  source.unread.replace(0, length, window, next);
}

void MetricReader::take(Stream stream, std::string_view bytes) {
  // Ordinary output is searched once the benchmark is over. A flood is searched in windows of whole lines,
  // which overlap so that a match can span lines.
  constexpr std::size_t overlap = 64 << 10;
  if (benchmark_.metrics.empty() && error_patterns_.empty()) {
    return;
  }
  Source& source = sources_[static_cast<std::size_t>(stream)];
  source.unread += bytes;
  if (source.unread.size() >= mebibyte) {
    const std::size_t line_end = source.unread.rfind('\n') + 1;
    scan(source, line_end > 2 * overlap ? line_end : source.unread.size(), overlap);
  }
}

void MetricReader::collect(std::size_t index, std::vector<Reading>& readings) {
  const MetricRule& rule = benchmark_.metrics[index];
  const auto& in_output = sources_[static_cast<std::size_t>(Stream::output)].searches[index].sightings();
  const auto& in_errors = sources_[static_cast<std::size_t>(Stream::errors)].searches[index].sightings();
  const auto& sightings = in_output.empty() ? in_errors : in_output;
  if (sightings.empty() && !rule.optional) {
    throw nothing_matches(rule);
  }
  if (sightings.size() > RuleSearch::most_names) {
    throw Error("printed no result: the metric '{}' has over {} names", rule.name, RuleSearch::most_names);
  }
  for (const auto& sighting : sightings) {
    const std::string name = placeholders(rule.name).empty() ? rule.name : metric_name_from(sighting.name);
    if (sighting.problem || name.empty()) {
      throw Error("printed no result: the metric '{}' {}", name.empty() ? rule.name : name,
                  sighting.problem.value_or("captured no name"));
    }
    readings.push_back({{benchmark_.name, name, sighting.unit, rule.better, rule.judged},
                        sighting.value,
                        sighting.resolution});
    loose_words_[name] = sighting.loose_word;
  }
}

std::vector<Reading> MetricReader::finish(const Outcome& outcome) {
  for (auto& source : sources_) {
    scan(source, source.unread.size(), 0);
  }
  if (reported_error_) {
    throw Error("reported an error, so it gives no result: {}", *reported_error_);
  }
  const std::string& name = benchmark_.name;
  if (benchmark_.metrics.empty()) {
    return {{{name, "elapsed", "s", Better::lower}, outcome.elapsed},
            {{name, "user", "s", Better::lower, /*judged=*/false}, outcome.user},
            {{name, "system", "s", Better::lower, /*judged=*/false}, outcome.system}};
  }
  std::vector<Reading> readings;
  for (std::size_t i = 0; i < benchmark_.metrics.size(); ++i) {
    collect(i, readings);
  }
  if (readings.empty()) {
    throw nothing_matches(benchmark_.metrics.front());
  }
  check_names(benchmark_, readings);
  return readings;
}

}  // namespace bootsift
