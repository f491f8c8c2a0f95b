#include "core/kernel/log_alarms.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/pattern.hpp"

namespace bootsift {
namespace {

std::string signature_of(const std::string& message) {
  // Linux 6.19 moved the task to the end of a WARNING, and its function behind an "at".
  static const Pattern passing(
      R"(, CPU#\d+: .*|CPU: \d+ (?:UID: \d+ )?PID: \d+|\bat |task \S+|\[[^\]]*\]|:\d+|\+0x[0-9a-fx/]+|)"
      R"(\b(?:0x)?[0-9a-f]{8,}\b|\b\d+s?\b)");
  std::string kept;
  std::size_t from = 0;
  passing.for_each_match(message, [&](const Match& match) {
    const std::size_t at = match[0].data() - message.data();
    kept += message.substr(from, at - from) + " ";
    from = at + match[0].size();
  });
  return join(split(kept + message.substr(from)), " ");
}

/// By bit, as in the kernel's Documentation/admin-guide/tainted-kernels.rst.
constexpr std::array taints{"P (a proprietary module)",
                            "F (a module was forced in)",
                            "S (hardware out of specification)",
                            "R (a module was forced out)",
                            "M (a machine check)",
                            "B (a bad page)",
                            "U (asked for by user space)",
                            "D (an oops or a BUG)",
                            "A (an ACPI table was overridden)",
                            "W (a warning)",
                            "C (a staging driver)",
                            "I (a firmware bug was worked round)",
                            "O (an out-of-tree module)",
                            "E (an unsigned module)",
                            "L (a soft lock-up)",
                            "K (a live patch)",
                            "X (defined by the distribution)",
                            "T (randomised structures)",
                            "N (an in-kernel test has run)"};

}  // namespace

std::vector<LogMessage> log_messages(std::string_view log) {
  static const Pattern line(
      R"(^(?:\d+,\d+,(\d+),[^;\n]*;|(?:<\d+>)?(?:\[ *(\d+\.\d+)\] ?)?(?:\[ *[TC]\d+\] ?)?)(.+)$)");
  std::vector<LogMessage> messages;
  line.for_each_match(log, [&](const Match& match) {
    const auto microseconds = to_double(match[1]);
    messages.push_back({microseconds ? *microseconds / 1e6 : to_double(match[2]), trim(match[3])});
  });
  return messages;
}

bool is_alarm(std::string_view message) {
  // A driver's own "WARNING", after its name, is advice and no fault of the kernel.
  static const Pattern opening(
      R"(^(?:(?:watchdog|NMI watchdog|rcu): )?(?:WARNING:|BUG:|kernel BUG at |Oops|UBSAN:|Internal error:|)"
      R"(general protection fault|Unable to handle kernel |Watchdog detected hard LOCKUP|)"
      R"(INFO: (?:task .* blocked for more|rcu_\w+ .*stall)))");
  bool found = false;
  opening.for_each_match(message, [&](const Match& /*match*/) { found = true; });
  return found;
}

std::vector<LogAlarm> log_alarms(std::string_view log, std::int64_t taint) {
  constexpr std::size_t most = 40;
  constexpr std::size_t longest = 200;
  std::vector<LogAlarm> alarms;
  for (const auto& message : log_messages(log)) {
    if (alarms.size() < most && is_alarm(message.text)) {
      const std::string text = printable(message.text.substr(0, longest));
      if (const std::string signature = signature_of(text);
          std::ranges::count(alarms, signature, &LogAlarm::signature) == 0) {
        alarms.push_back({signature, text});
      }
    }
  }
  constexpr std::size_t bits = 32;
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((taint >> bit) & 1) != 0) {
      const std::string text =
          bit < taints.size() ? fmt::format("taint {}", taints.at(bit)) : fmt::format("taint of bit {}", bit);
      alarms.push_back({text, text});
    }
  }
  return alarms;
}

std::string extended_log(const std::string& earlier, std::string_view later) {
  if (later.starts_with(earlier)) {
    return std::string(later);
  }
  const std::string last = trim(last_lines(earlier, 1)) + "\n";
  const std::size_t overlap = later.find(last);
  return (earlier.ends_with('\n') ? earlier : earlier + "\n") +
         std::string(overlap == std::string_view::npos ? later : later.substr(overlap + last.size()));
}

}  // namespace bootsift
