#pragma once

#include <algorithm>

#include "simulated_machine.hpp"

namespace bootsift {

inline bool was_taken_under(const SimulatedMachine::Truth& truth, const Config& config) {
  return truth.flags == config.flags && truth.commit == (config.build ? config.build->commit : "");
}

inline std::string broken_promise_of_samples(const SimulatedMachine& machine, const Evidence& evidence) {
  std::vector<double> reported;
  for (const Config& config : evidence.configs) {
    const ConfigResult& result = evidence.results.configs.at(config.id);
    for (const auto& [metric, boots] : result.samples) {
      std::set<int> real_boots;
      for (const auto& boot : boots) {
        const int real_boot = machine.produced.at(boot.values.at(0)).boot;
        real_boots.insert(real_boot);
        for (const double value : boot.values) {
          reported.push_back(value);
          const SimulatedMachine::Truth& truth = machine.produced.at(value);
          if (!was_taken_under(truth, config) || result.name != config.name || truth.boot != real_boot) {
            return "a sample is under the wrong config or boot";
          }
        }
      }
      if (real_boots.size() != boots.size()) {
        return "a boot is counted twice";
      }
    }
  }
  std::vector<double> acknowledged = machine.acknowledged;
  std::ranges::sort(acknowledged);
  std::ranges::sort(reported);
  return reported == acknowledged ? "" : "a sample is lost or counted twice";
}

/// The first promise that the run broke; empty if it kept them all.
inline std::string broken_promise(const SimulatedMachine& machine, const State& state) {
  if (!state.closed || !machine.is_home()) {
    return "it did not end at home";
  }
  if (machine.reported != state.phase) {
    return "its final report was not saved";
  }
  if (machine.reboot_requests > state.spec.max_reboots) {
    return "it rebooted past its cap";
  }
  if (machine.unbuilt_boots > 0) {
    return "it booted a kernel that was not built";
  }
  return broken_promise_of_samples(machine, state.evidence);
}

}  // namespace bootsift
