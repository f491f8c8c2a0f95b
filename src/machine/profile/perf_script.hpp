#pragma once

#include <functional>

#include "core/model/profile.hpp"

namespace bootsift {

/// What `perf script` must be asked for.
constexpr const char* perf_script_fields = "comm,pid,time,period,event,ip,sym,dso";

struct PerfSample {
  /// Seconds on the monotonic clock.
  double time = 0;
  double period = 0;
  /// "cycles" or "cpu-clock".
  std::string event;
  /// The task, and then its calls from the outermost.
  std::vector<Function> frames;
  /// The idle task, outside of any interrupt.
  bool is_idle = false;
};

/// Reads that output as it comes, in pieces of any length.
class PerfScriptReader {
 public:
  explicit PerfScriptReader(std::function<void(const PerfSample&)> on_sample)
      : on_sample_(std::move(on_sample)) {}

  void take(std::string_view bytes);
  /// Hands over the last sample.
  void finish();

 private:
  void read_line(std::string_view line);

  std::function<void(const PerfSample&)> on_sample_;
  std::string unread_;
  /// Its frames are still in perf's order, the innermost first, and without the task.
  std::optional<PerfSample> open_;
  std::string task_;
};

}  // namespace bootsift
