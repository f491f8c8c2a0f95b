#include "report/readers/collector.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace bootsift {
namespace {

/// They may be typing slips, but "-j" is not "-J", so they stay apart.
void warn_of_letter_case(ReportInput& input) {
  std::map<std::string, std::string> first;
  std::set<std::string> told;
  const auto check = [&](const std::string& kind, const std::string& name) {
    const std::string& earlier = first.try_emplace(kind + lower_case(name), name).first->second;
    if (earlier != name && told.insert(name).second) {
      input.warnings.push_back(fmt::format(
          "'{}' and '{}' differ only in letter case, and are taken as two {}.", earlier, name, kind));
    }
  };
  for (const auto& config : input.results.configs) {
    check("configs", config.name);
  }
  for (const auto& metric : input.results.metrics) {
    check("tests", trim(metric.benchmark + " " + metric.name));
  }
}

/// The last decimal place that any of the values uses, or 0 if they seem not to be rounded.
double last_place_used(const std::vector<double>& values) {
  for (const double step : {1., .1, .01, .001, 1e-4, 1e-5, 1e-6}) {
    const auto is_multiple = [&](double value) {
      return value == 0 || (std::abs(value) > step / 2 && std::abs(std::remainder(value, step)) < step / 1e4);
    };
    if (std::ranges::all_of(values, is_multiple)) {
      return step;
    }
  }
  return 0;
}

/// By the values and not their text, and over all of a metric's, as a spreadsheet drops trailing zeros.
void find_resolutions(Results& results) {
  std::map<std::size_t, std::vector<BootSamples*>> unstated;
  for (auto& config : results.configs) {
    for (auto& [metric, boots] : config.samples) {
      for (auto& boot : boots) {
        if (!boot.resolution && !boot.summary) {
          unstated[metric].push_back(&boot);
        }
      }
    }
  }
  for (const auto& [metric, boots] : unstated) {
    std::vector<double> values;
    for (const BootSamples* boot : boots) {
      values.insert(values.end(), boot->values.begin(), boot->values.end());
    }
    const double step = last_place_used(values);
    for (BootSamples* boot : boots) {
      boot->resolution = step;
    }
  }
}

}  // namespace

double checked_boot_noise(double percent) {
  if (percent < 0 || percent > 1000) {
    throw InputError("its noise between boots is out of range. Make the report anew.");
  }
  return percent;
}

double scaled(double value, double factor) {
  if (!std::isfinite(value * factor)) {
    throw InputError("{} is too large to convert to the unit that its test has elsewhere. Check it.", value);
  }
  return value * factor;
}

Design checked_design(double margin_percent, const std::vector<double>& looks, int planned_looks) {
  constexpr int most_looks = 1000;
  const bool are_counts = std::ranges::all_of(looks, [](double look) { return look >= 1 && look <= 1e6; });
  if (margin_percent < 0 || margin_percent > 1000 || planned_looks < 1 || planned_looks > most_looks ||
      looks.size() > most_looks || !are_counts) {
    throw InputError("its margin or its looks are out of range. Make the report anew.");
  }
  Design design{.margin_percent = margin_percent, .planned_looks = static_cast<std::size_t>(planned_looks)};
  std::ranges::transform(looks, std::back_inserter(design.looks),
                         [](double look) { return static_cast<int>(look); });
  return design;
}

void scale_boot(BootSamples& boot, double factor) {
  for (double& value : boot.values) {
    value = scaled(value, factor);
  }
  if (boot.resolution) {
    boot.resolution = scaled(std::abs(*boot.resolution), factor);
  }
  if (boot.summary) {
    boot.summary->mean = scaled(boot.summary->mean, factor);
    boot.summary->standard_error = scaled(boot.summary->standard_error, factor);
  }
}

void Collector::require_within_limits() const {
  if (configs_.size() > most_compared_configs || configs_.size() * metrics_.size() > most_compared_results) {
    throw InputError("there are over {} configs, or over {} of configs times tests. Compare fewer at a time.",
                     most_compared_configs, most_compared_results);
  }
}

std::size_t Collector::config(const std::string& name) {
  const auto [known, is_new] = configs_.try_emplace(name, configs_.size());
  if (is_new) {
    require_within_limits();
    input_.results.configs.push_back({.name = name});
  }
  return known->second;
}

std::string Collector::unit_of(const Metric& metric) const {
  // So that a file with a new unit in every row is still read in linear time.
  constexpr int most_tried = 16;
  if (metrics_.contains({metric.benchmark, metric.name, metric.unit})) {
    return metric.unit;
  }
  auto entry = metrics_.lower_bound({metric.benchmark, metric.name, ""});
  for (int tried = 0; tried < most_tried && entry != metrics_.end(); ++tried, ++entry) {
    const Metric& known = input_.results.metrics[entry->second];
    if (known.benchmark == metric.benchmark && known.name == metric.name && known.better == metric.better &&
        unit_factor(metric.unit, known.unit)) {
      return known.unit;
    }
  }
  return metric.unit;
}

double Collector::factor(const Metric& metric) const {
  return unit_factor(metric.unit, unit_of(metric)).value_or(1);
}

std::size_t Collector::metric(const Metric& metric) {
  const auto [known, is_new] =
      metrics_.try_emplace({metric.benchmark, metric.name, unit_of(metric)}, metrics_.size());
  if (is_new) {
    require_within_limits();
    input_.results.metrics.push_back(metric);
  } else if (input_.results.metrics[known->second].better != metric.better) {
    throw InputError("'{}' is better higher in one place and lower in another. Make them agree.",
                     trim(metric.benchmark + " " + metric.name));
  }
  return known->second;
}

BootSamples& Collector::boot(std::size_t config, std::size_t metric, int number) {
  auto& boots = at(config).samples[metric];
  const auto [known, is_new] = boots_.try_emplace({config, metric, number}, boots.size());
  return is_new ? boots.emplace_back(BootSamples{number}) : boots[known->second];
}

BootSamples& Collector::add_lone_boot(std::size_t config, std::size_t metric) {
  auto& boots = at(config).samples[metric];
  return boots.emplace_back(BootSamples{.boot = static_cast<int>(boots.size()) + 1, .is_lone = true});
}

BootSamples& Collector::lone_boot(std::size_t config, std::size_t metric) {
  auto& boots = at(config).samples[metric];
  return !boots.empty() && boots.back().is_lone && !boots.back().summary ? boots.back()
                                                                         : add_lone_boot(config, metric);
}

void Collector::add_runs(std::size_t config, const Metric& metric, const std::vector<double>& values) {
  for (const double value : values) {
    const std::size_t index = this->metric(metric);
    lone_boot(config, index).values.push_back(scaled(value, factor(metric)));
  }
}

void Collector::add_means(std::size_t config, const Metric& metric, const std::vector<RunSummary>& means) {
  if (means.size() == 1 && means[0].runs > 1) {
    BootSamples& boot = add_lone_boot(config, this->metric(metric));
    boot.values = {means[0].mean};
    boot.summary = means[0];
    scale_boot(boot, factor(metric));
    return;
  }
  for (const auto& summary : means) {
    add_runs(config, metric, {summary.mean});
  }
}

ReportInput Collector::finish() {
  warn_of_letter_case(input_);
  find_resolutions(input_.results);
  int all_boots = 0;
  for (auto& config : input_.results.configs) {
    std::set<int> numbers;
    for (auto& [metric, boots] : config.samples) {
      // Looks take the first boots, whatever order a spreadsheet has left the rows in.
      std::ranges::sort(boots, {}, &BootSamples::boot);
      std::ranges::transform(boots, std::inserter(numbers, numbers.end()), &BootSamples::boot);
    }
    config.boots = std::max(config.boots, static_cast<int>(numbers.size()));
    all_boots += config.boots;
    if (config.status == ConfigStatus::pending && input_.state == Phase::done) {
      config.status = numbers.empty() ? ConfigStatus::skipped : ConfigStatus::measured;
      config.problem = numbers.empty() ? "its file has no results for it" : "";
    }
  }
  input_.boots = std::max(input_.boots, all_boots);
  return std::move(input_);
}

}  // namespace bootsift
