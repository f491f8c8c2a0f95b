#include "report/analysis/profile_difference.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "core/kernel/touched_functions.hpp"
#include "core/stats/difference.hpp"

namespace bootsift {
namespace {

double weight_of(const Profile& profile) {
  return std::accumulate(profile.stacks.begin(), profile.stacks.end(), 0.0,
                         [](double sum, const Stack& stack) { return sum + stack.weight; });
}

double work_in(const Profile& profile, const Metric& metric) {
  const auto value = profile.values.find(metric.name);
  return work_done(metric, value == profile.values.end() ? 0 : value->second, profile.seconds)
      .value_or(profile.executions);
}

/// The compiler's copies of a function have other suffixes in another build.
Function without_suffix(Function function) {
  if (function.is_kernel && !function.name.starts_with('.')) {
    function.name = function.name.substr(0, function.name.find('.'));
  }
  return function;
}

/// The two profiles of one side, each weighed by the work that it did.
class Side {
 public:
  Side(const std::vector<Profile>& profiles, const Metric& metric) : profiles_(profiles) {
    for (std::size_t half = 0; half < work_.size(); ++half) {
      const Profile& profile = profiles.at(half);
      work_.at(half) = work_in(profile, metric);
      total_ += weight_of(profile) / work_.at(half) / 2;
      samples_ += profile.samples;
      for (const auto& stack : profile.stacks) {
        const Function running = without_suffix(profile.functions.at(stack.frames.back()));
        own_[running].at(half) += stack.weight / work_.at(half);
      }
    }
  }

  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] const std::map<Function, std::array<double, 2>>& own() const { return own_; }

  [[nodiscard]] double cost(const Function& function) const {
    return std::midpoint(halves(function)[0], halves(function)[1]);
  }

  /// The standard error that so few samples must give.
  [[nodiscard]] double counting_error(const Function& function) const {
    return std::sqrt(std::max(cost(function), one_sample()) * one_sample());
  }

  /// The standard error that the two halves show, if that is larger.
  [[nodiscard]] double error(const Function& function) const {
    return std::max(std::abs(halves(function)[0] - halves(function)[1]) / 2, counting_error(function));
  }

  /// The cost and the halves' error as logarithms. One sample is added, so that none is of zero.
  [[nodiscard]] double log_cost(const Function& function) const {
    return std::log(cost(function) + one_sample());
  }
  [[nodiscard]] double log_error(const Function& function) const {
    return std::abs(std::log((halves(function)[0] + one_sample()) / (halves(function)[1] + one_sample()))) /
           2;
  }

  /// With each stack's frames and cost.
  template <typename Visit>
  void for_each_stack(Visit visit) const {
    for (std::size_t half = 0; half < work_.size(); ++half) {
      for (const auto& stack : profiles_[half].stacks) {
        std::vector<Function> frames;
        frames.reserve(stack.frames.size());
        for (const auto frame : stack.frames) {
          frames.push_back(without_suffix(profiles_[half].functions.at(frame)));
        }
        visit(frames, stack.weight / work_.at(half) / 2);
      }
    }
  }

 private:
  [[nodiscard]] double one_sample() const { return total_ / samples_; }

  [[nodiscard]] std::array<double, 2> halves(const Function& function) const {
    return own_.contains(function) ? own_.at(function) : std::array<double, 2>{};
  }

  const std::vector<Profile>& profiles_;
  std::array<double, 2> work_{};
  double total_ = 0;
  double samples_ = 0;
  std::map<Function, std::array<double, 2>> own_;
};

void describe_side(ProfileSide& side, const std::vector<Profile>& profiles) {
  TimeSplit seconds;
  for (const auto& profile : profiles) {
    side.samples += profile.samples;
    side.files.push_back(profile.file);
    seconds = {seconds.user + profile.user_seconds, seconds.kernel + profile.kernel_seconds,
               seconds.idle + profile.idle_seconds};
  }
  if (const double percent = (seconds.user + seconds.kernel + seconds.idle) / 100; percent > 0) {
    side.split = {seconds.user / percent, seconds.kernel / percent, seconds.idle / percent};
  }
}

bool is_among_touched(const Function& function, const Strings& touched) {
  return function.is_kernel && std::ranges::any_of(touched, [&](const std::string& name) {
           return is_symbol_of(function.name, name);
         });
}

bool exceeds_noise(const Side& before, const Side& after, const Function& function) {
  // Hundreds of functions are looked at, and two profiles give only a rough standard error.
  constexpr double standard_errors = 5;
  const auto exceeds = [&](auto value, auto error) {
    return std::abs((after.*value)(function) - (before.*value)(function)) >
           standard_errors * std::hypot((before.*error)(function), (after.*error)(function));
  };
  // A machine that drifts scales every cost, which would hide even a tenfold change in the largest one.
  return exceeds(&Side::cost, &Side::error) ||
         (exceeds(&Side::cost, &Side::counting_error) && exceeds(&Side::log_cost, &Side::log_error));
}

std::vector<FunctionChange> changes_that_stand_out(const Side& before, const Side& after,
                                                   const Strings& touched) {
  constexpr double least_share = 0.01;
  // Both profiles of a side are of one boot, and boots differ by this much with no cause.
  constexpr double least_change = 0.05;
  constexpr std::size_t most = 20;
  auto all = before.own();
  all.insert(after.own().begin(), after.own().end());
  const double percent = before.total() / 100;
  std::vector<FunctionChange> changes;
  for (const auto& [function, unused] : all) {
    const double from = before.cost(function);
    const double to = after.cost(function);
    const double floor = least_share * std::max(before.total(), after.total());
    if (std::abs(to - from) > std::max(floor, least_change * from) &&
        exceeds_noise(before, after, function)) {
      changes.push_back({function, from / percent, to / percent, is_among_touched(function, touched)});
    }
  }
  std::ranges::sort(changes, std::greater(),
                    [](const FunctionChange& one) { return std::abs(one.after - one.before); });
  changes.resize(std::min(changes.size(), most));
  return changes;
}

std::vector<FlameFrame> flame_of(const Side& before, const Side& after, const Strings& touched) {
  constexpr std::size_t deepest = 48;
  constexpr double narrowest = 0.003;
  // A path sorts just before those that it begins, so this is the tree depth first.
  std::map<std::vector<Function>, std::array<double, 2>> costs;
  for (const Side* const side : {&before, &after}) {
    side->for_each_stack([&](const std::vector<Function>& frames, double cost) {
      std::vector<Function> path;
      for (const auto& frame : frames) {
        if (path.size() < deepest) {
          path.push_back(frame);
          costs[path].at(side == &before ? 0 : 1) += cost;
        }
      }
    });
  }
  const double percent = before.total() / 100;
  const double least = narrowest * std::max(before.total(), after.total());
  std::vector<FlameFrame> flame;
  for (const auto& [path, cost] : costs) {
    if (std::max(cost[0], cost[1]) >= least) {
      flame.push_back({path.back(), path.size() - 1, cost[0] / percent, cost[1] / percent,
                       is_among_touched(path.back(), touched)});
    }
  }
  return flame;
}

}  // namespace

void compare_profiles(ProfileDifference& difference, const Metric& metric,
                      const std::vector<Profile>& reference, const std::vector<Profile>& config,
                      const Strings& touched) {
  describe_side(difference.reference, reference);
  describe_side(difference.config, config);
  difference.event = reference.at(0).event;
  if (config.at(0).event != difference.event) {
    difference.problem = "one kernel counted cycles and the other only time, and those cannot be compared";
    return;
  }
  const Side before(reference, metric);
  const Side after(config, metric);
  if (before.total() <= 0 || after.total() <= 0) {
    difference.problem = "perf found the CPUs idle throughout";
    return;
  }
  difference.total = 100 * after.total() / before.total();
  difference.functions = changes_that_stand_out(before, after, touched);
  difference.flame = flame_of(before, after, touched);
}

}  // namespace bootsift
