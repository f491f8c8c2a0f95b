#include <cmath>

#include "core/base/error.hpp"
#include "core/base/output_text.hpp"
#include "core/base/pattern.hpp"
#include "core/base/units.hpp"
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

double in_seconds(std::string_view unit) {
  const auto factor = unit_factor(unit, "s");
  if (!factor) {
    throw InputError("'{}' is no unit of time. Export it again.", unit.substr(0, 40));
  }
  return *factor;
}

/// @T@ stands for a time, and captures its number and its unit.
Pattern with_times(std::string_view regex) {
  return Pattern(fill_template(regex, {{"T", R"(([\d.,]+) (ns|us|\xc2\xb5s|\xce\xbcs|ms|s|min|h))"}}));
}

PrintedDecimal time_at(const Match& match, std::size_t group) {
  return printed_decimal(match[group], in_seconds(match[group + 1]));
}

/// The signs that are not ASCII may have been lost on the way, so no pattern spells them out.
void read_version_1_text(std::string_view lines, HyperfineCommand& timed) {
  static const Pattern timing =
      with_times(R"(Time \((?:mean|abs)[^:\n]*:\s+@T@(?:\s+\S+\s+@T@)?\s+\[User:\s+@T@,\s+System:\s+@T@\])"
                 R"((?:[\s>]+Range [^\n]*?\s(\d+) runs)?)");
  enum Group : std::size_t { mean = 1, deviation = 3, user = 5, system = 7, count = 9 };
  timing.for_each_match(lines, [&](const Match& match) {
    if (match[deviation].empty()) {
      timed.summary = {time_at(match, mean).value, 0, 1};
    } else if (!match[count].empty()) {
      const int runs = run_count(printed_decimal(match[count]).value);
      timed.summary =
          printed_mean(time_at(match, mean), time_at(match, deviation).value / std::sqrt(runs), runs);
    }
    timed.user = time_at(match, user).value;
    timed.system = time_at(match, system).value;
  });
}

void read_version_2_text(std::string_view lines, int runs, HyperfineCommand& timed) {
  static const Pattern timing = with_times(R"(Wall Time +@T@(?: +\S+ +@T@)?\s)");
  enum Group : std::size_t { mean = 1, deviation = 3 };
  timing.for_each_match(lines, [&](const Match& match) {
    if (runs == 1) {
      timed.summary = {time_at(match, mean).value, 0, 1};
    } else if (!match[deviation].empty()) {
      timed.summary =
          printed_mean(time_at(match, mean), time_at(match, deviation).value / std::sqrt(runs), runs);
    }
  });
}

/// `heading` has the command and, since version 2, its number of runs. `lines` reach to the next one.
HyperfineCommand command_from_text(const Match& heading, std::string_view lines) {
  HyperfineCommand timed{trim(heading[1])};
  if (heading[2].empty()) {
    read_version_1_text(lines, timed);
  } else {
    read_version_2_text(lines, run_count(printed_decimal(heading[2]).value), timed);
  }
  if (!timed.summary) {
    throw InputError(
        "hyperfine's wall time for '{}' is missing or cut off. Get the whole file, or remove that command.",
        timed.command);
  }
  if (contains(lines, "Ignoring non-zero exit code")) {
    timed.failed = "some of " + counted(timed.summary->runs, "run");
    timed.summary.reset();
  }
  return timed;
}

/// Each time, with whether its run succeeded. Version 2 has `measurements`.
std::vector<std::pair<double, bool>> runs_in(const Json& entry) {
  std::vector<std::pair<double, bool>> runs;
  if (entry.contains("measurements")) {
    std::ranges::transform(entry.at("measurements"), std::back_inserter(runs), [](const Json& run) {
      return std::pair(run.at("time_wall_clock").at("value").get<double>(), run.at("exit_code") == 0);
    });
    return runs;
  }
  for (const auto& time : entry.at("times")) {
    const bool succeeded = !entry.contains("exit_codes") || entry.at("exit_codes").at(runs.size()) == 0;
    runs.emplace_back(time.get<double>(), succeeded);
  }
  return runs;
}

std::optional<double> mean_of_part(const Json& entry, const std::string& part) {
  const Json::json_pointer in_version_2("/summary/time_" + part + "/mean");
  return entry.contains(in_version_2) ? entry.at(in_version_2).get<double>()
                                      : optional_field<double>(entry, part.c_str());
}

}  // namespace

void read_hyperfine_json(const ResultFile& file, const Json& commands, Collector& results) {
  std::vector<HyperfineCommand> all;
  for (const auto& entry : commands) {
    HyperfineCommand& timed = all.emplace_back(HyperfineCommand{
        .command =
            optional_field<std::string>(entry, "name").value_or(entry.at("command").get<std::string>()),
        .user = mean_of_part(entry, "user"),
        .system = mean_of_part(entry, "system")});
    const auto runs = runs_in(entry);
    for (const auto& [time, succeeded] : runs) {
      if (succeeded) {
        timed.times.push_back(time);
      }
    }
    if (timed.times.size() < runs.size()) {
      timed.failed = fmt::format("{} of {}", runs.size() - timed.times.size(), counted(runs.size(), "run"));
    }
  }
  add_commands(file, all, results);
}

bool read_hyperfine_text(const ResultFile& file, Collector& results) {
  if (!contains(file.text, "[User:") && !contains(file.text, "Wall Time")) {
    return false;
  }
  static const Pattern heading(R"(^[ \t>]*Benchmark #?\d+: (.*?)(?: \((\d+) runs?\))?[ \t]*$)");
  const std::string text = plain_output(file.text);
  std::vector<Match> headings;
  heading.for_each_match(text, [&](const Match& match) { headings.push_back(match); });
  std::vector<HyperfineCommand> all;
  for (std::size_t index = 0; index < headings.size(); ++index) {
    const auto* const end =
        index + 1 < headings.size() ? headings[index + 1][0].data() : std::to_address(text.end());
    all.push_back(command_from_text(headings[index], {std::to_address(headings[index][0].end()), end}));
  }
  add_commands(file, all, results);
  return !all.empty();
}

bool read_hyperfine_csv(const ResultFile& file, Collector& results) {
  std::string prefix;
  auto sheet = CsvSheet::find(file.text, {"command", "mean", "stddev", "user", "system", "max"});
  if (!sheet) {
    prefix = "time_wall_clock_";  // Since version 2.
    sheet = CsvSheet::find(file.text,
                           {"command", prefix + "unit", prefix + "mean", prefix + "stddev", prefix + "max"});
  }
  if (!sheet) {
    return false;
  }
  std::vector<HyperfineCommand> all;
  sheet->for_each_record({prefix + "mean", prefix + "stddev", "user", "system"}, [&] {
    const double unit = prefix.empty() ? 1 : in_seconds(sheet->cell(prefix + "unit"));
    const auto seconds = [&](const std::string& column) {
      return sheet->cell(column).empty() ? std::nullopt : std::optional(scaled(sheet->number(column), unit));
    };
    const double deviation = std::abs(seconds(prefix + "stddev").value_or(0));
    // The fewest runs that can give that.
    const int runs = deviation > 0 ? 2 : 1;
    all.push_back({.command = sheet->cell("command"),
                   .summary = RunSummary{scaled(sheet->number(prefix + "mean"), unit),
                                         deviation / std::sqrt(runs), runs},
                   .user = seconds("user"),
                   .system = seconds("system")});
  });
  results.input().warnings.emplace_back(
      "hyperfine's CSV does not count its runs, so each mean is taken to be of two. Its JSON has them all.");
  add_commands(file, all, results);
  return true;
}

}  // namespace bootsift
