#include "core/base/clock.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <ctime>

#include "core/base/text.hpp"

namespace bootsift {
namespace {

std::tm local_time(Timestamp time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  ::localtime_r(&seconds, &parts);
  return parts;
}

}  // namespace

Timestamp wall_clock() { return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now()); }

std::optional<Duration> parse_duration(std::string_view text) {
  static const std::map<std::string, Duration> units{{"ms", 1ms},   {"s", 1s}, {"sec", 1s}, {"m", 1min},
                                                     {"min", 1min}, {"h", 1h}, {"d", 24h}};
  constexpr Duration longest = 24h * 366;
  constexpr std::string_view blanks = " \t\r\n";
  std::string_view rest = text;
  const auto take = [&](std::string_view characters) {
    const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
    rest.remove_prefix(taken.size());
    rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size()));
    return std::string(taken);
  };
  take(blanks);
  double total = 0;
  Duration last_unit = Duration::max();
  do {
    const auto number = to_double(take("0123456789."));
    const auto unit = units.find(take("abcdefghijklmnopqrstuvwxyz"));
    if (!number || unit == units.end() || unit->second >= last_unit) {
      return std::nullopt;
    }
    last_unit = unit->second;
    total += *number * static_cast<double>(last_unit.count());
  } while (!rest.empty());
  return total > static_cast<double>(longest.count()) ? std::nullopt
                                                      : std::optional(Duration(std::llround(total)));
}

std::optional<Timestamp> parse_moment(std::string_view text, Timestamp from) {
  if (const auto duration = parse_duration(text)) {
    return from + *duration;
  }
  const std::string clock = trim(text);
  // strptime would also take "7:5" and "7: 30".
  if (!matches_glob("*[0-9]:[0-9][0-9]", clock)) {
    return std::nullopt;
  }
  for (const int days : {0, 1}) {
    std::tm parts = local_time(from);
    const char* const rest = ::strptime(clock.c_str(), "%H:%M", &parts);
    if (rest == nullptr || *rest != '\0') {
      break;
    }
    parts.tm_sec = 0;
    parts.tm_mday += days;
    parts.tm_isdst = -1;
    const Timestamp moment{std::chrono::seconds(std::mktime(&parts))};
    if (moment > from) {
      return moment;
    }
  }
  return std::nullopt;
}

std::string format_duration(Duration duration) {
  const auto minutes = std::chrono::round<std::chrono::minutes>(duration).count();
  if (duration < 10s) {
    return fmt::format("{:.2g}s", to_seconds(duration));
  }
  if (duration < 2min) {
    return fmt::format("{:.0f}s", to_seconds(duration));
  }
  return minutes < 60 ? fmt::format("{}m", minutes) : fmt::format("{}h{:02}m", minutes / 60, minutes % 60);
}

std::string format_time(Timestamp time) {
  const std::tm parts = local_time(time);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M", &parts)};
}

}  // namespace bootsift
