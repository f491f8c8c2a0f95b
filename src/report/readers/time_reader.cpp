#include <algorithm>
#include <array>

#include "core/base/error.hpp"
#include "core/base/output_text.hpp"
#include "core/base/pattern.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// One way in which `time` prints a run.
struct TimeForm {
  /// With the groups `elapsed`, `user` and `system`.
  Pattern whole;
  /// Matches once in each run, even one that is cut off.
  Pattern start;
};

const std::vector<TimeForm>& time_forms() {
  const auto form = [](const std::string& whole, const std::string& start) {
    const auto group = [](const char* name) {
      return fmt::format(R"((?P<{}>\d[\d.,:]*(?:[hm] ?[\d.,]+)*))", name);
    };
    return TimeForm{Pattern(fill_template(
                        whole, {{"E", group("elapsed")}, {"U", group("user")}, {"S", group("system")}})),
                    Pattern(start)};
  };
  static const std::vector<TimeForm> forms{
      // GNU, and the same with "4.64 (0m4.644s) elapsed".
      form(R"(@U@user +@S@system +(?:[\d.,]+ \()?@E@(?:s\) )?elapsed +[\d.,?]+%CPU)", R"(\d[.,]\d+user\b)"),
      // bash, BusyBox and `time -p`, also when quoted in a mail.
      form(R"(real[ \t]+@E@s?[\s>]+user[ \t]+@U@s?[\s>]+sys[ \t]+@S@(?:s|[ \t]*\n))",
           R"(real[ \t]+\d[\d.,hms \t]*$)"),
      // zsh.
      form(R"((?:^(?P<command>.*?)  )?@U@s user @S@s system \d+% cpu @E@ total)",
           R"(\d[.,]\d+s u(?:ser(?: \d| ?$)|se?\z|\z))"),
      // GNU, with -v.
      form(
          R"re((?:Command being timed: "(?P<command>.*)"\s+)?)re"
          R"re(User time \(seconds\): @U@\s+System time \(seconds\): @S@\s+.*\s+Elapsed .*\): @E@[ \t]*\n)re",
          R"(User time \(seconds\))")};
  return forms;
}

/// "4.64", "3:37.65", "1:02:03" or "3m37,653".
double seconds_in(std::string_view printed) {
  double seconds = 0;
  for (const auto& part : split(printed, ":hm ")) {
    const auto number = to_double(replace_all(part, ",", "."));
    if (!number) {
      throw InputError("'{}' is not a time. Mend that line.", printed.substr(0, 40));
    }
    seconds = 60 * seconds + *number;
  }
  return seconds;
}

/// GNU time says so on the line before.
bool follows_failure(std::string_view before) {
  return contains(before, "Command exited with non-zero") || contains(before, "Command terminated by signal");
}

struct TimedRun {
  /// Empty where the form does not tell.
  std::string command;
  std::array<double, 3> seconds{};
};

constexpr std::array<const char*, 3> time_parts{"elapsed", "user", "system"};

struct TimeLog {
  std::vector<TimedRun> runs;
  std::size_t failed = 0;
  /// Of the last run.
  std::size_t end = 0;
};

void read_time_form(const TimeForm& form, std::string_view text, TimeLog& log) {
  const auto& groups = form.whole.named_groups();
  std::size_t started = 0;
  std::size_t finished = 0;
  std::size_t end = 0;
  form.start.for_each_match(text, [&](const Match& /*match*/) { ++started; });
  if (started == 0) {
    return;
  }
  form.whole.for_each_match(text, [&](const Match& match) {
    const auto begin = static_cast<std::size_t>(match[0].data() - text.data());
    if (follows_failure(text.substr(end, begin - end))) {
      ++log.failed;
    } else {
      TimedRun& run = log.runs.emplace_back(
          TimedRun{groups.contains("command") ? trim(match[groups.at("command")]) : ""});
      std::ranges::transform(time_parts, run.seconds.begin(),
                             [&](const char* part) { return seconds_in(match[groups.at(part)]); });
    }
    end = begin + match[0].size();
    ++finished;
  });
  log.end = std::max(log.end, end);
  if (finished < started) {
    throw InputError(
        "{} of its {} from `time` cannot be read to the end. Get the whole file, or remove what is cut off.",
        started - finished, counted(started, "result"));
  }
}

}  // namespace

bool read_time_results(const ResultFile& file, Collector& results) {
  const std::string text = plain_output(file.text);
  TimeLog log;
  for (const auto& form : time_forms()) {
    read_time_form(form, text, log);
  }
  if (log.end == 0) {
    return false;
  }
  // The first letters of one more result.
  static const Pattern stump(R"((?:\n[ \t]*(?:[\d.,]+(?:u|us|use)?|r|re|rea|real[ \t]*)|  [\d.,]+s? ?)\z)");
  stump.for_each_match(std::string_view(text).substr(log.end - 1), [](const Match& /*match*/) {
    throw InputError("its last line is cut off. Get the whole file, or remove that line.");
  });
  if (log.failed > 0) {
    results.input().warnings.push_back(
        fmt::format("the command failed in {} of {} under {}, which are left out.", log.failed,
                    counted(log.failed + log.runs.size(), "run"), file.name));
  }
  // One command needs no name, and so can be compared with a log whose command is spelt another way.
  const bool is_one_command = std::ranges::all_of(
      log.runs, [&](const TimedRun& run) { return run.command == log.runs.front().command; });
  for (const auto& run : log.runs) {
    for (std::size_t part = 0; part < time_parts.size(); ++part) {
      const std::size_t metric = results.metric({is_one_command || run.command.empty() ? "time" : run.command,
                                                 time_parts.at(part), "s", Better::lower, part == 0});
      results.lone_boot(results.config(file.name), metric).values.push_back(run.seconds.at(part));
    }
  }
  return true;
}

}  // namespace bootsift
