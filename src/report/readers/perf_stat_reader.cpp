#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/base/output_text.hpp"
#include "core/base/pattern.hpp"
#include "report/readers/printed_mean.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// What one `perf stat` printed, from its heading on.
struct PerfStat {
  std::string command;
  int runs = 1;
  std::string_view lines;
};

std::string_view text_before(std::string_view text, std::string_view part) {
  return text.substr(0, part.data() - text.data());
}

std::vector<PerfStat> perf_stats_in(std::string_view text) {
  static const Pattern heading(R"(Performance counter stats for(?: (.*?)(?: \((\d+) runs\))?:[ \t]*$)?)");
  std::vector<PerfStat> stats;
  heading.for_each_match(text, [&](const Match& match) {
    if (match[1].empty()) {
      throw InputError(
          "a heading of `perf stat` does not end in a colon. Mend that line, which may be wrapped.");
    }
    if (!stats.empty()) {
      stats.back().lines = text_before(stats.back().lines, match[0]);
    }
    const bool is_quoted = match[1].size() > 1 && match[1].starts_with('\'') && match[1].ends_with('\'');
    stats.push_back({std::string(is_quoted ? match[1].substr(1, match[1].size() - 2) : match[1]),
                     match[2].empty() ? 1 : run_count(printed_decimal(match[2]).value),
                     {std::to_address(match[0].end()), std::to_address(text.end())}});
  });
  return stats;
}

/// Gives the time, and adds the counters that come before it. perf's "+-" is the error of the mean.
RunSummary read_perf_stat(const PerfStat& stat, std::size_t config, Collector& results) {
  static const Pattern elapsed(
      R"((\d+[.,]\d+)(?: \+- ([\d.,]+))? seconds time elapsed(?:[ \t]+\( \+- *([\d.,]+)% \))?)");
  static const Pattern counter(
      R"(^[ \t>]*(\d(?:[\d.,']|\xe2\x80\xaf| \d)*) (?:(msec|Joules|ns)| *) +([A-Za-z][^\s#]*))");
  std::optional<Match> time;
  elapsed.for_each_match(stat.lines, [&](const Match& match) { time = time.value_or(match); });
  if (!time ||
      (stat.runs > 1 && (*time)[2].empty() && (*time)[3].empty() && !contains(stat.lines, "elapsed\n"))) {
    throw InputError(
        "a result of `perf stat` has no whole line of its time elapsed. Get the whole file, or remove "
        "what is cut off.");
  }
  const auto& [whole, mean, error, percent] = std::tie((*time)[0], (*time)[1], (*time)[2], (*time)[3]);
  counter.for_each_match(
      text_before(stat.lines, whole), [&, mark = contains(mean, ",") ? ',' : '.'](const Match& match) {
        if (const auto count = spelt_number(match[1], mark)) {
          results.add_runs(config,
                           {stat.command, std::string(match[3]), std::string(match[2]), Better::lower, false},
                           {*count});
        }
      });
  const PrintedDecimal seconds = printed_decimal(mean);
  const double relative_error = percent.empty() ? 0 : printed_decimal(percent).value / 100;
  return printed_mean(seconds,
                      error.empty() ? scaled(seconds.value, relative_error) : printed_decimal(error).value,
                      stat.runs);
}

}  // namespace

bool read_perf_stat_results(const ResultFile& file, Collector& results) {
  if (!contains(file.text, "Performance counter stats for")) {
    return false;
  }
  const std::string text = plain_output(file.text);
  const std::size_t config = results.config(file.name);
  std::map<std::string, std::vector<RunSummary>> times;
  for (const auto& stat : perf_stats_in(text)) {
    results.metric({stat.command, "elapsed", "s", Better::lower});
    times[stat.command].push_back(read_perf_stat(stat, config, results));
  }
  for (const auto& [command, means] : times) {
    results.add_means(config, {command, "elapsed", "s", Better::lower}, means);
  }
  return true;
}

}  // namespace bootsift
