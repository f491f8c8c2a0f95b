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
      if (!match[run_start_group].empty()) {
        require_finished();
        is_open_ = true;
      } else if (!match[copies_group].empty()) {
        copies_ = match[copies_group];
        tests_.clear();
        announced_.erase(copies_);
      } else if (!match[test_name_group].empty()) {
        tests_.emplace(match[test_name_group]);
        add(std::string(match[test_name_group]), match[test_value_group],
            std::string(match[test_unit_group]));
        is_open_ = true;
      } else if (!match[index_name_group].empty()) {
        add(fmt::format("{} index{}", match[index_name_group] == "System" ? "" : match[index_name_group],
                        match[index_partial_group].empty() ? "" : " partial"),
            match[index_score_group], "points");
        is_open_ = false;
      } else if (!match[announced_copies_group].empty()) {
        announced_.emplace(match[announced_copies_group]);
      } else if (!match[kernel_release_group].empty()) {
        note_kernel(std::string(match[kernel_release_group]));
      } else if (!tests_.contains(std::string(match[indexed_test_group]))) {
        throw InputError(
            "its index lists '{}', whose result cannot be read. Mend that line, which may be wrapped.",
            match[indexed_test_group]);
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
  /// The groups of the pattern in take(), in order.
  enum Group : std::size_t {
    run_start_group = 1,
    copies_group,
    test_name_group,
    test_value_group,
    test_unit_group,
    index_name_group,
    index_partial_group,
    index_score_group,
    announced_copies_group,
    kernel_release_group,
    indexed_test_group
  };

  void note_kernel(const std::string& release) {
    const std::string earlier = results_.at(config_).kernel;
    results_.at(config_).kernel = release;
    if (!earlier.empty() && earlier != release) {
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
