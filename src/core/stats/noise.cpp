#include "core/stats/noise.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/estimate.hpp"

namespace bootsift {
namespace {

double squares_of(const std::vector<double>& logs) {
  const Level level = level_of(logs);
  return std::pow(level.sd.value_or(0), 2) * (level.count - 1);
}

/// The distance between two tight groups of at least three boots each, if that is what the boots are.
std::optional<double> mode_distance(std::vector<double> logs) {
  constexpr std::ptrdiff_t least_group = 3;
  std::ranges::sort(logs);
  constexpr double least_gap = 0.02;
  for (auto size = least_group; logs.size() >= 8 && size <= std::ssize(logs) - least_group; ++size) {
    if (logs[size] - logs[size - 1] <= least_gap) {
      continue;
    }
    const std::vector<double> low(logs.begin(), logs.begin() + size);
    const std::vector<double> high(logs.begin() + size, logs.end());
    const double within =
        std::sqrt((squares_of(low) + squares_of(high)) / static_cast<double>(logs.size() - 2));
    if (high.front() - low.back() > 6 * within) {
      return 100 * std::expm1(level_of(high).mean - level_of(low).mean);
    }
  }
  return std::nullopt;
}

/// A straight line through the boots in time, with a level of its own for each config.
class Trend {
 public:
  void add_config(const std::vector<double>& times, const std::vector<double>& logs) {
    const double mean_time = level_of(times).mean;
    const double mean_log = level_of(logs).mean;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      products_ += (times[i] - mean_time) * (logs[i] - mean_log);
      first_ = std::min(first_, times[i]);
      last_ = std::max(last_, times[i]);
    }
    time_squares_ += squares_of(times);
    log_squares_ += squares_of(logs);
    freedom_ += static_cast<double>(logs.size() - 1);
  }

  [[nodiscard]] std::optional<double> drift_percent() const {
    if (freedom_ < 5 || time_squares_ == 0) {
      return std::nullopt;
    }
    const double slope = products_ / time_squares_;
    const double variance =
        std::max((log_squares_ - slope * products_) / freedom_, smallest_log_sd * smallest_log_sd);
    const WelchTest test{slope, std::sqrt(variance / time_squares_), freedom_};
    const double change = slope * (last_ - first_);
    return std::abs(change) > 0.02 && test.p_value() < 0.001 ? std::optional(100 * std::expm1(change))
                                                             : std::nullopt;
  }

 private:
  double products_ = 0;
  double time_squares_ = 0;
  double log_squares_ = 0;
  double freedom_ = -1;
  double first_ = HUGE_VAL;
  double last_ = 0;
};

}  // namespace

std::optional<std::size_t> find_stall(const std::vector<double>& logs, Better better) {
  if (logs.size() < 3) {
    return std::nullopt;
  }
  const auto worst =
      (better == Better::lower ? std::ranges::max_element(logs) : std::ranges::min_element(logs)) -
      logs.begin();
  std::vector<double> others = logs;
  others.erase(others.begin() + worst);
  const Level rest = level_of(others);
  const bool is_far = std::abs(logs[worst] - rest.mean) > std::max(8 * rest.sd.value(), std::log(1.25));
  return is_far ? std::optional<std::size_t>(worst) : std::nullopt;
}

std::optional<std::size_t> find_stalled_boot(std::span<const BootSamples> boots,
                                             const std::vector<double>& logs, Better better) {
  const auto stall = logs.size() >= least_to_leave_one_out && logs.size() == boots.size()
                         ? find_stall(logs, better)
                         : std::nullopt;
  return stall && boots[*stall].values.size() < 3 ? stall : std::nullopt;
}

bool wants_more_samples(const std::vector<double>& values) {
  constexpr double steady_enough = 0.005;
  if (values.size() < 2 || std::ranges::min(values) <= 0) {
    return false;
  }
  const Level level = level_of(logs_of(values));
  return level.sd.value() / std::sqrt(level.count) > steady_enough;
}

NoiseSigns find_noise_signs(const Results& results, std::size_t metric) {
  const Better better = results.metrics.at(metric).better;
  NoiseSigns signs;
  Trend trend;
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    const auto found = results.configs[config].samples.find(metric);
    auto logs = found == results.configs[config].samples.end() ? std::nullopt : boot_logs(found->second);
    if (!logs || logs->empty() || logs->size() != found->second.size()) {
      continue;
    }
    const auto& boots = found->second;
    std::vector<double> times;
    for (const auto& boot : boots) {
      times.push_back(boot.boot);
      if (const auto stall = boot.summary ? std::nullopt : find_stall(logs_of(boot.values), better)) {
        const bool left_out =
            boots.size() == 1 && boot.is_lone && boot.values.size() >= least_to_leave_one_out;
        signs.stalls.push_back({config, boot.boot, boot.values[*stall], median(boot.values), left_out});
      }
    }
    if (const auto stall = find_stalled_boot(boots, *logs, better)) {
      signs.stalls.push_back(
          {config, boots[*stall].boot, std::exp(logs->at(*stall)), std::exp(median(*logs)), true});
      logs->erase(logs->begin() + static_cast<std::ptrdiff_t>(*stall));
      times.erase(times.begin() + static_cast<std::ptrdiff_t>(*stall));
    }
    trend.add_config(times, *logs);
    if (const auto distance = mode_distance(*logs)) {
      signs.two_modes.emplace_back(config, *distance);
    }
  }
  signs.drift_percent = trend.drift_percent();
  return signs;
}

}  // namespace bootsift
