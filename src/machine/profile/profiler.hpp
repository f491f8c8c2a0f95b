#pragma once

#include "core/model/profile.hpp"
#include "core/model/sample.hpp"
#include "machine/probes/cpu_time.hpp"
#include "machine/system/companion.hpp"

namespace bootsift {

/// Why perf cannot profile this machine, if it cannot. Without root, only a part of that can be told.
std::optional<std::string> why_perf_fails(const std::string& search_path);

/// Records all CPUs with perf, so that servers, kernel threads and interrupts count too, and keeps what fell
/// within a benchmark's executions. Those go in turn into two profiles. Failures are Errors.
class Profiler {
 public:
  struct Settings {
    /// The PATH on which perf is.
    std::string search_path;
    /// perf's own file, which is removed afterwards.
    fs::path data;
    /// Roughly how long an execution takes.
    double execution_seconds = 0;
  };

  Profiler(const Machine& machine, Settings settings);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  void start(Duration limit);
  void before_execution();
  void after_execution(const Outcome& outcome);
  /// Makes the last execution count. A warm-up has no sample.
  void keep(const Sample& sample);
  [[nodiscard]] bool wants_more() const;
  void stop(Duration limit);

  /// Resolves the symbols, which only this boot can.
  std::vector<Profile> profiles(Duration limit);

 private:
  struct Window {
    double start = 0;
    double end = 0;
  };

  [[nodiscard]] Command perf(const Strings& arguments) const;

  Settings settings_;
  const char* event_;
  std::optional<Companion> recorder_;
  Stopwatch recording_;
  CpuTime before_;
  CpuTime after_;
  Window last_;
  /// In order of time. The even ones are of the first profile.
  std::vector<Window> windows_;
  std::vector<Profile> profiles_{2};
};

}  // namespace bootsift
