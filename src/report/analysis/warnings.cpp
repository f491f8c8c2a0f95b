#include "report/analysis/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/kernel/words.hpp"
#include "core/stats/difference.hpp"
#include "report/analysis/figures.hpp"
#include "report/analysis/noise_warnings.hpp"

namespace bootsift {
namespace {

std::string with_cause(const std::string& what, const std::string& cause) {
  return cause.empty() ? what + "." : what + ": " + cause;
}

void warn_of_status(const ConfigResult& config, Strings& warnings) {
  if (config.status == ConfigStatus::failed_to_boot) {
    warnings.push_back(with_cause(config.name + " failed to boot", config.problem));
  } else if (config.status == ConfigStatus::mismatch) {
    warnings.push_back(with_cause(config.name + " did not boot as asked (mismatch)", config.problem));
  } else if (config.status == ConfigStatus::skipped) {
    warnings.push_back(with_cause(config.name + " was skipped", config.problem));
  } else if (!config.problem.empty()) {
    warnings.push_back(with_cause(config.name, config.problem));
  }
}

void warn_of_benchmarks(const ConfigResult& config, Strings& warnings) {
  for (const auto& failure : config.failures) {
    warnings.push_back(with_cause(
        fmt::format("{} failed in {} of {}", failure.benchmark, counted(failure.boots, "boot"), config.name),
        failure.reason));
  }
}

void warn_of_digits(const Results& results, const Analysis& analysis, Strings& warnings) {
  constexpr std::size_t most_named = 5;
  std::set<std::string> coarse;
  std::set<std::string> idle;
  for (const auto& pair : analysis.pairs) {
    for (const auto& comparison : pair.metrics) {
      const bool is_zero =
          comparison.verdict && is_always_zero(comparison.reference) && is_always_zero(comparison.config);
      const Metric& metric = results.metrics[comparison.metric];
      if (is_zero && metric.better == Better::higher) {
        idle.insert(analysis.labels[comparison.metric]);
      } else if (comparison.is_too_coarse || (is_zero && is_time(metric))) {
        coarse.insert(analysis.labels[comparison.metric]);
      }
    }
  }
  if (!coarse.empty()) {
    warnings.push_back(fmt::format(
        "Too few digits are printed to show a change of {:g}% in {}. Have the "
        "benchmark print more, or do more work.",
        analysis.design.margin_percent, join(first_few({coarse.begin(), coarse.end()}, most_named), ", ")));
  }
  if (!idle.empty()) {
    warnings.push_back(fmt::format("Both sides scored zero in {}. Check that the benchmark works.",
                                   join(first_few({idle.begin(), idle.end()}, most_named), ", ")));
  }
}

bool is_pti_switch(const std::string& name) { return is_one_of(name, {"pti", "nopti", "kpti"}); }

bool is_mitigation_switch(const std::string& name) {
  static const Strings names = split(
      "mitigations nospectre_v1 nospectre_v2 spectre_v2 spectre_v2_user spectre_bhi nospectre_bhb "
      "spec_store_bypass_disable nospec_store_bypass_disable ssbd l1tf mds tsx_async_abort mmio_stale_data "
      "retbleed srbds gather_data_sampling spec_rstack_overflow reg_file_data_sampling "
      "indirect_target_selection tsa vmscape");
  return is_pti_switch(name) || is_one_of(name, names);
}

/// The mitigation flags that `config` has and `other` lacks, less those whose effect was seen another way.
Strings unproven_flags(const ConfigResult& config, const ConfigResult& other) {
  // A CPU without Meltdown reads "Not affected" even when PTI is forced on.
  const bool pti_changed = config.pti && other.pti && *config.pti != *other.pti;
  const Strings shared = parse_words(other.flags);
  Strings flags = parse_words(config.flags);
  std::erase_if(flags, [&](const std::string& flag) {
    const std::string name = word_name(flag);
    return is_one_of(flag, shared) || !is_mitigation_switch(name) || (pti_changed && is_pti_switch(name));
  });
  return flags;
}

void warn_of_idle_flags(const ConfigResult& reference, const ConfigResult& config, Strings& warnings) {
  const auto& lines = config.facts.vulnerabilities;
  if (reference.kernel != config.kernel || lines.empty() || lines != reference.facts.vulnerabilities) {
    return;
  }
  const Strings added = unproven_flags(config, reference);
  const Strings flags = added.empty() ? unproven_flags(reference, config) : added;
  if (!flags.empty()) {
    warnings.push_back(fmt::format(
        "{} may have had no effect: the kernel lists the same vulnerabilities under {} as under {}.",
        join(flags, " "), config.name, reference.name));
  }
}

/// Results that nothing could be compared with, and comparisons that nothing could test.
void warn_of_gaps(const Results& results, const Analysis& analysis, Strings& warnings) {
  constexpr std::size_t most_named = 5;
  std::map<std::size_t, std::set<std::size_t>> lacking;
  std::size_t untested = 0;
  for (const auto& [pair, metrics, ratio] : analysis.pairs) {
    for (const auto& comparison : metrics) {
      if (is_one_sided(results, comparison)) {
        lacking[comparison.config.boots == 0 ? pair.config : pair.reference].insert(comparison.metric);
      }
      untested += is_one_run_a_side(comparison) ? 1 : 0;
    }
  }
  for (const auto& [config, metrics] : lacking) {
    Strings names;
    for (const std::size_t metric : metrics) {
      // A failure has a warning of its own.
      if (std::ranges::count(results.configs[config].failures, results.metrics[metric].benchmark,
                             &BenchmarkFailure::benchmark) == 0) {
        names.push_back(metric_cell(results, analysis, metric));
      }
    }
    if (!names.empty()) {
      warnings.push_back(fmt::format("{} has no result to compare for {}.", results.configs[config].name,
                                     join(first_few(names, most_named), "; ")));
    }
  }
  if (untested > 0) {
    warnings.push_back(
        fmt::format("One run a side cannot tell a change from chance, so there is no verdict on {}. Get two "
                    "or more a side, and for a firm verdict five, each from a boot of its own. Give them as "
                    "NAME=FILE: old=1.log old=2.log new=3.log new=4.log",
                    counted(untested, "comparison")));
  }
}

bool ran_in_qemu(const ConfigResult& config) {
  const auto product = config.facts.system.find("product");
  return product != config.facts.system.end() && contains(lower_case(product->second), "qemu");
}

}  // namespace

Strings collect_warnings(const ReportInput& input, const Pairing& pairing, const Analysis& analysis) {
  const auto& configs = input.results.configs;
  Strings warnings = input.warnings;
  for (const auto& config : configs) {
    warn_of_status(config, warnings);
    warn_of_benchmarks(config, warnings);
  }
  warn_of_digits(input.results, analysis, warnings);
  for (const auto& [missing, used] : pairing.stand_ins) {
    warnings.push_back(fmt::format("{} has no results, so {} takes its place as a reference.",
                                   configs[missing].name, configs[used].name));
  }
  for (const auto& [reference, config] : pairing.pairs) {
    warn_of_idle_flags(configs[reference], configs[config], warnings);
  }
  if (input.state == Phase::done) {
    warn_of_gaps(input.results, analysis, warnings);
  }
  for (const auto& warning : noise_warnings(input.results, analysis.labels)) {
    warnings.push_back(warning);
  }
  if (std::ranges::any_of(configs, ran_in_qemu)) {
    warnings.emplace_back(
        "This machine is a QEMU guest: the figures may belong to the emulator, and not hold on real "
        "hardware.");
  }
  std::set<std::string> seen;
  std::erase_if(warnings, [&](const std::string& warning) { return !seen.insert(warning).second; });
  return warnings;
}

}  // namespace bootsift
