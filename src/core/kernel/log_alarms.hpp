#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// A WARNING, a BUG, an oops or a taint.
struct LogAlarm {
  /// The same for one alarm in any boot of any kernel: it has no times, ids, addresses or line numbers.
  std::string signature;
  /// As it was first seen.
  std::string text;
};

struct LogMessage {
  /// Seconds since the kernel started, if the log says.
  std::optional<double> time;
  std::string text;
};

/// Reads the log as syslog(2), /dev/kmsg or dmesg gives it.
std::vector<LogMessage> log_messages(std::string_view log);

bool is_alarm(std::string_view message);

/// Each once, and at most a few dozen. `taint` is the number in /proc/sys/kernel/tainted.
std::vector<LogAlarm> log_alarms(std::string_view log, std::int64_t taint = 0);

/// The kernel's buffer forgets its oldest lines, so a later reading only adds to an earlier one.
std::string extended_log(const std::string& earlier, std::string_view later);

}  // namespace bootsift
