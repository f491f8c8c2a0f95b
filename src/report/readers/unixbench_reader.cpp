#include <set>

#include "core/base/error.hpp"
#include "core/base/output_text.hpp"
#include "core/base/pattern.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// Dates and the header are in the user's language. These lines never are, but for the decimal mark.
class UnixBenchLog {
 public:
  UnixBenchLog(std::size_t config, Collector& results) : config_(config), results_(results) {}

  void take(std::string_view text) {
    static const Pattern line(R"(^[ \t]*(?:(Benchmark Run:)|\d+ CPUs? in system; running (\d+) parallel cop)"
                              R"(|(\S.*?)[ \t]+(\d[\d.,]*) (\w+)[ \t]+\([\d.,]+ s, \d+ samples\))"
                              R"(|(\S.*?) Benchmarks Index Score( \(Partial Only\))?[ \t]+(\d+[.,]\d))"
                              R"(|(\d+) x [A-Z]|(?:OS: \S+ --|Linux \S+) (\d\S+))"
                              R"(|([A-Z].*?)(?:[ \t]+\d+[.,]\d){3}[ \t]*$))");
    line.for_each_match(text, [&](const Match& match) {
      if (!match[1].empty()) {
        require_finished();
        is_open_ = true;
      } else if (!match[2].empty()) {
        copies_ = match[2];
        tests_.clear();
        announced_.erase(copies_);
      } else if (!match[3].empty()) {
        tests_.emplace(match[3]);
        add(std::string(match[3]), match[4], std::string(match[5]));
        is_open_ = true;
      } else if (!match[6].empty()) {
        add(fmt::format("{} index{}", match[6] == "System" ? "" : match[6],
                        match[7].empty() ? "" : " partial"),
            match[8], "points");
        is_open_ = false;
      } else if (!match[9].empty()) {
        announced_.emplace(match[9]);
      } else if (!match[10].empty()) {
        note_kernel(std::string(match[10]));
      } else if (!tests_.contains(std::string(match[11]))) {
        throw InputError(
            "its index lists '{}', whose result cannot be read. Mend that line, which may be wrapped.",
            match[11]);
      }
    });
    // A rule is only ever printed before a run.
    const std::string last_line = trim(last_lines(trim(text), 1));
    const bool begins_run = std::string_view("Benchmark Run:").starts_with(last_line) ||
                            last_line.find_first_not_of('-') == std::string::npos;
    is_open_ = is_open_ || !announced_.empty() || begins_run;
    require_finished();
  }

 private:
  void note_kernel(const std::string& release) {
    if (const std::string earlier = std::exchange(results_.at(config_).kernel, release);
        !earlier.empty() && earlier != release) {
      throw InputError("it holds runs of both {} and {}. Split it into a file for each.", earlier, release);
    }
  }

  void require_finished() const {
    if (is_open_) {
      throw InputError(
          "a UnixBench run in it has no \"Index Score\" line, so the log is cut off or the run was aborted. "
          "Get the whole log.");
    }
  }

  /// Under the names that the unixbench preset gives, so that a log can be compared with a run.
  void add(const std::string& test, std::string_view printed, const std::string& unit) {
    const auto value = to_double(replace_all(std::string(printed), ",", "."));
    if (!value || copies_.empty()) {
      throw InputError(
          "'{}' has no number that can be read, or no line before it says how many copies ran. Get the whole "
          "log.",
          trim(test));
    }
    const Metric metric{"unixbench", metric_name_from(test + " x" + copies_), unit, Better::higher};
    results_.lone_boot(config_, results_.metric(metric))
        .values.push_back(scaled(*value, results_.factor(metric)));
  }

  std::size_t config_;
  Collector& results_;
  std::string copies_;
  std::set<std::string> tests_;
  /// The numbers of copies that the progress lines have shown, and the results have not yet.
  std::set<std::string> announced_;
  bool is_open_ = false;
};

}  // namespace

bool read_unixbench_results(const ResultFile& file, Collector& results) {
  if (!contains(file.text, " parallel cop") && !contains(file.text, "Benchmark Run:") &&
      !contains(file.text, "BYTE UNIX Bench")) {
    return false;
  }
  UnixBenchLog(results.config(file.name), results).take(plain_output(file.text));
  return true;
}

}  // namespace bootsift
