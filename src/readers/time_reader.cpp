#include "bench/number.hpp"
#include "plan/pattern.hpp"
#include "readers/readers.hpp"
#include "system/error.hpp"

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
    const auto group = [](const std::string& name) { return fmt::format(R"((?P<{}>\d[\d.,:hm]*))", name); };
    return TimeForm{Pattern(fill_template(
                        whole, {{"E", group("elapsed")}, {"U", group("user")}, {"S", group("system")}})),
                    Pattern(start)};
  };
  static const std::vector<TimeForm> forms{
      // GNU, and the same with "4.64 (0m4.644s) elapsed".
      form(R"(@U@user +@S@system +(?:[\d.,]+ \()?@E@(?:s\) )?elapsed +[\d.,?]+%CPU)", R"(\duser\b)"),
      // bash, and `time -p`.
      form(R"(^[ \t]*real[ \t]+@E@s?\s+user[ \t]+@U@s?\s+sys[ \t]+@S@(?:s|[ \t]*\n))",
           R"(^[ \t]*real[ \t]+\d)"),
      // zsh.
      form(R"(@U@s user @S@s system \d+% cpu @E@ total)", R"(\ds user\b)"),
      // GNU, with -v.
      form(R"(User time \(seconds\): @U@\s+System time \(seconds\): @S@\s+.*\s+Elapsed .*\): @E@[ \t]*\n)",
           R"(User time \(seconds\))")};
  return forms;
}

/// "4.64", "3:37.65", "1:02:03" or "3m37,653".
double seconds_in(std::string_view printed) {
  double seconds = 0;
  for (const auto& part : split(printed, ":hm")) {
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

/// Returns where the last run ends, or nothing if there is none in this form.
std::optional<std::size_t> read_time_form(const TimeForm& form, std::string_view text,
                                          const std::string& name, Collector& results) {
  std::size_t started = 0;
  std::size_t finished = 0;
  std::size_t failed = 0;
  std::size_t end = 0;
  form.start.for_each_match(text, [&](const Match& /*match*/) { ++started; });
  form.whole.for_each_match(text, [&](const Match& match) {
    const auto begin = static_cast<std::size_t>(match[0].data() - text.data());
    const bool is_sound = !follows_failure(text.substr(end, begin - end));
    end = begin + match[0].size();
    ++finished;
    failed += is_sound ? 0 : 1;
    for (const std::string part : {"elapsed", "user", "system"}) {
      if (is_sound) {
        const std::size_t metric = results.metric({"time", part, "s", Better::lower, part == "elapsed"});
        results.lone_boot(results.config(name), metric)
            .values.push_back(seconds_in(match[form.whole.named_groups().at(part)]));
      }
    }
  });
  if (finished < started) {
    throw InputError(
        "{} of its {} from `time` cannot be read to the end. Get the whole file, or remove what is cut off.",
        started - finished, counted(started, "result"));
  }
  if (failed > 0) {
    results.input().warnings.push_back(
        fmt::format("the command failed in {} of {} under {}, which are left out.", failed,
                    counted(finished, "run"), name));
  }
  return finished > 0 ? std::optional(end) : std::nullopt;
}

}  // namespace

bool read_time_results(const ResultFile& file, Collector& results) {
  const std::string text = plain_output(file.text);
  std::optional<std::size_t> end;
  for (const auto& form : time_forms()) {
    end = std::max(end, read_time_form(form, text, file.name, results));
  }
  // The first letters of one more result.
  static const Pattern stump(R"(\n[ \t]*(?:[\d.,]+(?:u|us|use)?|r|re|rea|real[ \t]*)\z)");
  stump.for_each_match(end ? std::string_view(text).substr(*end - 1) : "", [](const Match& /*match*/) {
    throw InputError("its last line is cut off. Get the whole file, or remove that line.");
  });
  return end.has_value();
}

}  // namespace bootsift
