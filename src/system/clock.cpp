#include "system/clock.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <ctime>

#include "system/text.hpp"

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
  const std::string compact = join(split(text), "");
  const Strings numbers = split(compact, "abcdefghijklmnopqrstuvwxyz");
  const Strings names = split(compact, "0123456789.");
  if (numbers.empty() || numbers.size() != names.size() || !compact.starts_with(numbers[0])) {
    return std::nullopt;
  }
  double total = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto number = to_double(numbers[i]);
    const auto unit = units.find(names[i]);
    if (!number || unit == units.end()) {
      return std::nullopt;
    }
    total += *number * static_cast<double>(unit->second.count());
  }
  return total > static_cast<double>(longest.count()) ? std::nullopt
                                                      : std::optional(Duration(std::llround(total)));
}

std::optional<Timestamp> parse_moment(std::string_view text, Timestamp from) {
  if (const auto duration = parse_duration(text)) {
    return from + *duration;
  }
  const std::string clock = trim(text);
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
