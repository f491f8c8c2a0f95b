#include <cmath>

#include "core/base/error.hpp"
#include "core/base/output_text.hpp"
#include "core/base/pattern.hpp"
#include "report/readers/csv_sheet.hpp"
#include "report/readers/json_readers.hpp"
#include "report/readers/printed_mean.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// In seconds. It has its single times or their summary, or neither if every run failed.
struct HyperfineCommand {
  std::string command;
  std::vector<double> times;
  std::optional<RunSummary> summary;
  std::optional<double> user;
  std::optional<double> system;
  /// "3 of 10 runs", if any failed.
  std::string failed;
};

void add_command(const HyperfineCommand& timed, std::size_t config, const std::string& benchmark,
                 Collector& results) {
  if (!timed.failed.empty()) {
    results.input().warnings.push_back(fmt::format("{} failed in {} under {}, which are left out.", benchmark,
                                                   timed.failed, results.at(config).name));
  }
  const Metric elapsed{benchmark, "elapsed", "s", Better::lower};
  if (timed.summary) {
    results.add_means(config, elapsed, {*timed.summary});
  } else if (timed.times.empty()) {
    return;
  }
  results.add_runs(config, elapsed, timed.times);
  for (const auto& [part, mean] : {std::pair{"user", timed.user}, {"system", timed.system}}) {
    if (mean) {
      results.add_runs(config, {benchmark, part, "s", Better::lower, false}, {*mean});
    }
  }
}

/// Beside other files, each command is a benchmark. Alone, the commands are what is being compared.
void add_commands(const ResultFile& file, const std::vector<HyperfineCommand>& commands, Collector& results) {
  const bool as_configs = file.is_alone && commands.size() > 1;
  if (as_configs) {
    results.input().design.boot_noise_percent = 0;  // They ran in one boot.
  }
  std::map<std::string, int> totals;
  std::map<std::string, int> repeats;
  for (const auto& timed : commands) {
    ++totals[timed.command];
  }
  for (const auto& timed : commands) {
    // A parameter may be used only in --prepare.
    const std::string name = totals[timed.command] > 1
                                 ? fmt::format("{} #{}", timed.command, ++repeats[timed.command])
                                 : timed.command;
    add_command(timed, results.config(as_configs ? name : file.name), as_configs ? file.name : name, results);
  }
}

PrintedDecimal printed_time(std::string_view number, std::string_view unit) {
  if (unit == "s") {
    return printed_decimal(number);
  }
  return printed_decimal(number, unit == "ms" ? 1e-3 : 1e-6);
}

/// The lines from one "Benchmark N:" to the next. The signs that are not ASCII may have been lost on the way.
HyperfineCommand command_from_text(std::string command, std::string_view lines) {
  static const Pattern timing(
      fill_template(R"(Time \((?:mean|abs)[^:\n]*:\s+@T@(?:\s+\S+\s+@T@)?\s+\[User:\s+@T@,\s+System:\s+@T@\])"
                    R"((?:[\s>]+Range [^\n]*?\s(\d+) runs)?)",
                    {{"T", R"(([\d.,]+) (s|ms|us|\xc2\xb5s|\xce\xbcs))"}}));
  enum Group : std::size_t { mean = 1, deviation = 3, user = 5, system = 7, count = 9 };
  HyperfineCommand timed{std::move(command)};
  timing.for_each_match(lines, [&](const Match& match) {
    const auto time = [&](Group group) { return printed_time(match[group], match[group + 1]); };
    if (match[deviation].empty()) {
      timed.summary = {time(mean).value, 0, 1};
    } else if (!match[count].empty()) {
      const int runs = run_count(printed_decimal(match[count]).value);
      timed.summary = printed_mean(time(mean), time(deviation).value / std::sqrt(runs), runs);
    }
    timed.user = time(user).value;
    timed.system = time(system).value;
  });
  if (!timed.summary) {
    throw InputError(
        "hyperfine's result for '{}' cannot be read to the end. Get the whole file, or remove what "
        "is cut off.",
        timed.command);
  }
  if (contains(lines, "Ignoring non-zero exit code")) {
    timed.failed = "some of " + counted(timed.summary->runs, "run");
    timed.summary.reset();
  }
  return timed;
}

}  // namespace

void read_hyperfine_json(const ResultFile& file, const Json& commands, Collector& results) {
  std::vector<HyperfineCommand> all;
  for (const auto& entry : commands) {
    HyperfineCommand& timed =
        all.emplace_back(HyperfineCommand{.command = entry.at("command"),
                                          .user = optional_field<double>(entry, "user"),
                                          .system = optional_field<double>(entry, "system")});
    const auto times = entry.at("times").get<std::vector<double>>();
    for (std::size_t run = 0; run < times.size(); ++run) {
      if (!entry.contains("exit_codes") || entry.at("exit_codes").at(run) == 0) {
        timed.times.push_back(times[run]);
      }
    }
    if (timed.times.size() < times.size()) {
      timed.failed = fmt::format("{} of {}", times.size() - timed.times.size(), counted(times.size(), "run"));
    }
  }
  add_commands(file, all, results);
}

bool read_hyperfine_text(const ResultFile& file, Collector& results) {
  if (!contains(file.text, "[User:")) {
    return false;
  }
  static const Pattern heading(R"(^[ \t>]*Benchmark #?\d+: (.*))");
  const std::string text = plain_output(file.text);
  std::vector<Match> headings;
  heading.for_each_match(text, [&](const Match& match) { headings.push_back(match); });
  std::vector<HyperfineCommand> all;
  for (std::size_t index = 0; index < headings.size(); ++index) {
    const auto* const end =
        index + 1 < headings.size() ? headings[index + 1][0].data() : std::to_address(text.end());
    all.push_back(
        command_from_text(trim(headings[index][1]), {std::to_address(headings[index][0].end()), end}));
  }
  add_commands(file, all, results);
  return !all.empty();
}

bool read_hyperfine_csv(const ResultFile& file, Collector& results) {
  auto sheet = CsvSheet::find(file.text, {"command", "mean", "stddev", "user", "system", "max"});
  if (!sheet) {
    return false;
  }
  std::vector<HyperfineCommand> all;
  sheet->for_each_record({"mean", "stddev", "user", "system"}, [&] {
    // The fewest runs that can give this deviation.
    const double deviation = std::abs(sheet->number("stddev"));
    const int runs = deviation > 0 ? 2 : 1;
    all.push_back({.command = sheet->cell("command"),
                   .summary = RunSummary{sheet->number("mean"), deviation / std::sqrt(runs), runs},
                   .user = sheet->number("user"),
                   .system = sheet->number("system")});
  });
  results.input().warnings.emplace_back(
      "hyperfine's CSV does not count its runs, so each mean is taken to be of two. Its JSON has them all.");
  add_commands(file, all, results);
  return true;
}

}  // namespace bootsift
