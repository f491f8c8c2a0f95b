#include "report/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analysis.hpp"
#include "report/noise_warnings.hpp"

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

void warn_of_benchmarks(const Results& results, std::size_t index, Strings& warnings) {
  const ConfigResult& config = results.configs[index];
  for (const auto& failure : config.failures) {
    warnings.push_back(with_cause(
        fmt::format("{} failed in {} of {}", failure.benchmark, counted(failure.boots, "boot"), config.name),
        failure.reason));
  }
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    if (const MetricValue value = metric_value(results, index, metric); value.boots > 0 && !value.value) {
      warnings.push_back(fmt::format("{} gave a value of zero or less under {}, so it cannot be compared.",
                                     metric_label(results, metric), config.name));
    }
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
  const Strings shared = split(other.flags);
  Strings flags = split(config.flags);
  std::erase_if(flags, [&](const std::string& flag) {
    const std::string name = replace_all(flag.substr(0, flag.find('=')), "-", "_");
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

bool ran_in_qemu(const ConfigResult& config) {
  const auto product = config.facts.system.find("product");
  return product != config.facts.system.end() && contains(lower_case(product->second), "qemu");
}

}  // namespace

Strings collect_warnings(const ReportInput& input, const Pairing& pairing) {
  const auto& configs = input.results.configs;
  Strings warnings = input.warnings;
  for (std::size_t i = 0; i < configs.size(); ++i) {
    warn_of_status(configs[i], warnings);
    warn_of_benchmarks(input.results, i, warnings);
  }
  for (const auto& [missing, used] : pairing.stand_ins) {
    warnings.push_back(fmt::format("{} has no results, so {} takes its place as a reference.",
                                   configs[missing].name, configs[used].name));
  }
  for (const auto& [reference, config] : pairing.pairs) {
    warn_of_idle_flags(configs[reference], configs[config], warnings);
  }
  for (const auto& warning : noise_warnings(input.results)) {
    warnings.push_back(warning);
  }
  if (std::ranges::any_of(configs, ran_in_qemu)) {
    warnings.emplace_back(
        "This machine is a QEMU guest: the figures may belong to the emulator, and not hold on real "
        "hardware.");
  }
  Strings distinct;
  for (const auto& warning : warnings) {
    if (!is_one_of(warning, distinct)) {
      distinct.push_back(warning);
    }
  }
  return distinct;
}

}  // namespace bootsift
