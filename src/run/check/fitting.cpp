#include "run/check/fitting.hpp"

#include "core/base/error.hpp"
#include "core/base/pattern.hpp"
#include "core/kernel/mitigations.hpp"
#include "core/kernel/trial_line.hpp"
#include "machine/bench/tuning.hpp"
#include "machine/probes/built_ins.hpp"
#include "machine/probes/facts.hpp"
#include "machine/probes/readback.hpp"
#include "machine/system/this_boot.hpp"

namespace bootsift {
namespace {

bool fights_one_of(const std::string& word, const Words& others) {
  return std::ranges::any_of(others, [&](const std::string& other) { return fights(word, other); });
}

Axis axis_of_mitigations(const Plan& plan, const Machine& machine, const std::string& where) {
  if (is_in_trial(machine)) {
    throw Error(
        "{}: this boot is a trial, so it does not show which mitigations are active by default. "
        "Start this plan at home, together with the others: bootsift start A B",
        where);
  }
  const auto switches = active_mitigations(read_vulnerabilities(machine), read_pti(machine).value_or(false),
                                           read_architecture(machine));
  if (switches.empty()) {
    throw Error(
        "{}: no mitigation that a flag can turn off is active in this boot. If mitigations=off is on "
        "its command line, boot once without.",
        where);
  }
  Words varied{"mitigations=off"};
  for (const auto& one : switches) {
    varied.insert(varied.end(), one.off.begin(), one.off.end());
  }
  for (const auto& axis : plan.matrix.value().axes) {
    for (const auto& value : axis.values) {
      for (const auto& flag : value.flags) {
        if (fights_one_of(flag, varied)) {
          throw InputError("{}: mitigations = \"each\" sets what the flag '{}' does. Remove one of them.",
                           where, flag);
        }
      }
    }
  }
  // A word of the home line that fights any config's flag is dropped from all, so the others get it back.
  Words home = owners_words(kernel_words(parse_words(machine.command_line())));
  std::erase_if(
      home, [&](const auto& word) { return !fights_one_of(word, varied) || is_removed(word, plan.remove); });
  Axis axis{std::string(mitigation_axis), {{std::string(no_mitigation_off), home}}};
  for (const auto& one : switches) {
    Words flags = home;
    std::erase_if(flags, [&](const std::string& word) { return fights_one_of(word, one.off); });
    flags.insert(flags.end(), one.off.begin(), one.off.end());
    axis.values.push_back({one.name, flags});
  }
  axis.values.push_back({std::string(all_mitigations_off), {"mitigations=off"}});
  return axis;
}

void fit_probe(Benchmark& benchmark, const Machine& machine) {
  if (benchmark.probe == Probe::kernel_log) {
    if (const auto problem = Pattern(benchmark.params.at("pattern")).problem()) {
      throw InputError("the pattern of '{}': {}", benchmark.name, *problem);
    }
  }
  if (benchmark.probe != Probe::idle_power) {
    return;
  }
  std::string& source = benchmark.params.at("source");
  if (source == "auto") {
    const auto found = find_power_source(machine);
    if (!found) {
      throw Error(
          "'{}' needs RAPL or a battery that is discharging, and this machine shows neither. Load "
          "intel_rapl_msr, unplug it, or take the benchmark out of the plan.",
          benchmark.name);
    }
    source = spelling(*found);
  } else if (!from_spelling<PowerSource>(source)) {
    throw InputError("the source of '{}' cannot be \"{}\". Write auto, rapl or battery.", benchmark.name,
                     source);
  }
}

}  // namespace

void fit_to_machine(Plan& plan, const Machine& machine) {
  count_cpus_into(plan, machine);
  for (auto& benchmark : plan.benchmarks) {
    fit_probe(benchmark, machine);
  }
  if (plan.matrix && plan.matrix->each_mitigation) {
    plan.matrix->axes.push_back(axis_of_mitigations(plan, machine, *plan.matrix->each_mitigation));
  }
}

}  // namespace bootsift
