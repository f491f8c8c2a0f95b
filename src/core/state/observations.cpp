#include "core/state/observations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/state/bookkeeping.hpp"
#include "core/stats/estimate.hpp"

namespace bootsift {
namespace {

using Kind = Observation::Kind;

void observe(State& state, ConfigId config, Kind kind, double value = 0) {
  if (!state.spec.bisect) {
    return;
  }
  Testimony testimony{{state.evidence.configs.at(config).point, kind, value}, config};
  if (kind != Kind::untestable) {
    testimony.purpose = state.last_trial.purpose;
    testimony.reverted = state.last_trial.reverted;
    testimony.is_blind = testimony.purpose != Purpose::search;
  }
  state.evidence.observations.push_back(testimony);
}

/// When an improvement is sought, it is the good end that fails.
void observe_verdict(State& state, ConfigId config, bool failed) {
  const bool is_like_bad_end = state.spec.bisect->settings.seeks_improvement ? !failed : failed;
  observe(state, config, is_like_bad_end ? Kind::bad : Kind::good);
  if (failed) {
    ++state.setbacks.at(config).bad_verdicts;
  }
}

/// This boot's samples of the metric that decides, with that metric.
std::optional<std::pair<Metric, BootSamples>> deciding_samples(const State& state, ConfigId config) {
  const Results& results = state.evidence.results;
  const BisectSettings& settings = state.spec.bisect->settings;
  for (const auto& [index, boots] : results.configs.at(config).samples) {
    const Metric& metric = results.metrics.at(index);
    if ((settings.signal == Signal::test || metric.name == settings.metric) &&
        boots.back().boot == state.reboots) {
      return std::pair(metric, boots.back());
    }
  }
  return std::nullopt;
}

/// The finest last digit that the metric has had so far. A tool may print "0" beside "0.003".
double finest_resolution(const Results& results, const Metric& metric) {
  double finest = HUGE_VAL;
  for (const auto& config : results.configs) {
    for (const auto& [index, boots] : config.samples) {
      for (const auto& boot : boots) {
        if (results.metrics.at(index) == metric && boot.resolution > 0) {
          finest = std::min(finest, boot.resolution.value());
        }
      }
    }
  }
  return finest;
}

/// The logarithm of a boot's value. Zero stands for half its last digit, and negative values mirror the
/// positive ones about that. Nothing for those if their digits are not known.
std::optional<double> log_place(const Results& results, const Metric& metric, const BootSamples& boot) {
  if (const auto logs = boot_logs({&boot, 1})) {
    return logs->at(0);
  }
  if (boot.resolution.value_or(0) == 0) {
    return std::nullopt;
  }
  const double value = median(boot.values);
  const double zero = finest_resolution(results, metric) / 2;
  return std::log(zero) + std::copysign(std::log(std::max(std::abs(value), zero) / zero), value);
}

}  // namespace

void observe_untestable(State& state, ConfigId config) { observe(state, config, Kind::untestable); }

void observe_boot(State& state, ConfigId config, bool booted) {
  if (!state.spec.bisect || !is_among(state.spec.bisect->settings.signal, {Signal::boot, Signal::hand})) {
    return;
  }
  ConfigResult& result = state.evidence.results.configs.at(config);
  if (booted) {
    ++result.boots;
  } else {
    state.setbacks.at(config).why_bad = "it did not boot";
  }
  result.status = result.boots > 0 ? ConfigStatus::measured : ConfigStatus::failed_to_boot;
  if (state.spec.bisect->settings.signal == Signal::boot) {
    observe_verdict(state, config, !booted);
  }
}

void observe_hang(State& state, ConfigId config, const std::string& how) {
  if (!state.spec.bisect) {
    return;
  }
  const BisectSettings& settings = state.spec.bisect->settings;
  // Among measurements, a hang can stand for the bad end's level, but not for the good end's.
  if (settings.timeout_is_bad && (!settings.seeks_improvement || settings.signal != Signal::metric)) {
    state.setbacks.at(config).why_bad = how;
    observe_verdict(state, config, true);
  } else {
    retire_config(state, config, ConfigStatus::skipped, "it hangs or crashes, which counts as a skip");
  }
}

void observe_benchmark(State& state, ConfigId config, const event::BenchmarkEnded& ended) {
  if (!state.spec.bisect) {
    return;
  }
  const BisectSettings& settings = state.spec.bisect->settings;
  const auto samples = deciding_samples(state, config);
  const auto place =
      samples ? log_place(state.evidence.results, samples->first, samples->second) : std::nullopt;
  const int faults = std::exchange(state.setbacks.at(config).faults, 0) + 1;
  if (ended.trouble == Trouble::fatal) {
    conclude(state, {Phase::failed,
                     fmt::format("the test {}. As for `git bisect run`, a status from 128 up stops the "
                                 "search, and so does a test that cannot be run where it should pass. Use 1 "
                                 "for bad and 125 for skip.",
                                 ended.failure)});
  } else if (ended.trouble == Trouble::timeout) {
    observe_hang(state, config, state.spec.benchmarks.at(0) + " " + ended.failure);
  } else if (samples && settings.signal == Signal::test) {
    observe_verdict(state, config, std::ranges::max(samples->second.values) > 0);
  } else if (place) {
    const bool rises = (samples->first.better == Better::lower) != settings.seeks_improvement;
    observe(state, config, Kind::measured, rises ? *place : -*place);
  } else if (ended.trouble == Trouble::skip || faults >= 2) {
    retire_config(state, config, ConfigStatus::skipped,
                  ended.failure.empty() ? "it gives no value above zero for the metric" : ended.failure);
  } else {
    state.setbacks.at(config).faults = faults;
  }
}

void observe_duplicate(State& state, ConfigId config, ConfigId original) {
  const auto& configs = state.evidence.configs;
  const Observation duplicate{
      .point = configs.at(config).point, .kind = Kind::duplicate, .same_as = configs.at(original).point};
  state.evidence.observations.push_back({duplicate, config, original});
}

}  // namespace bootsift
