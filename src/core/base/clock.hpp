#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace bootsift {

using Duration = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Duration>;
using namespace std::chrono_literals;

constexpr Duration no_time_limit = 24h * 366;

/// The wall clock. It can jump, so lengths of time come from a Stopwatch.
Timestamp wall_clock();

class Stopwatch {
 public:
  [[nodiscard]] Duration elapsed() const {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - start_);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

/// Reads "500ms", "1.5s", "2 m", "1h 30m" or "2d". Every number has its own unit, and each unit is smaller
/// than the one before.
std::optional<Duration> parse_duration(std::string_view text);

/// Reads a local time of day ("07:00") as its next occurrence after `from`, or a duration as that much later.
std::optional<Timestamp> parse_moment(std::string_view text, Timestamp from);

/// Rounded for people: "45s", "12m", "3h05m".
std::string format_duration(Duration duration);

/// Local time, as "2026-01-31 07:00".
std::string format_time(Timestamp time);

}  // namespace bootsift
