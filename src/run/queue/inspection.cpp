#include "run/queue/inspection.hpp"

#include <fmt/format.h>

#include "machine/bench/tuning.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/loaders/modules.hpp"
#include "machine/probes/facts.hpp"
#include "machine/probes/readback.hpp"
#include "machine/system/stamps.hpp"

namespace bootsift {
namespace {

Strings files_of(const Kernel& kernel) {
  Strings files = kernel.initrds;
  files.insert(files.begin(), kernel.image);
  return files;
}

std::string replaced(const std::string& file) {
  return fmt::format("{} was replaced during the run, and is no longer the same kernel", file);
}

bool differs_from_start(const Kernel& kernel) {
  return is_present(kernel.image) && fingerprint_of(kernel.image) != kernel.fingerprint;
}

std::optional<std::string> file_changed_since_use(const State& state, const Kernel& kernel) {
  const auto& stamps = state.kernel_files.stamps;
  for (const auto& file : files_of(kernel)) {
    if (stamps.contains(file) && has_changed(stamps.at(file))) {
      return file;
    }
  }
  return std::nullopt;
}

/// A built kernel waits for its own turn, since until then it may be built again.
void stamp_new_files(const State& state, const Config& next, Recorder& recorder) {
  std::set<std::string> unstamped;
  for (const auto& config : state.evidence.configs) {
    if (!has_kept_kernel(config) || &config == &next) {
      const Strings files = files_of(config.kernel);
      unstamped.insert(files.begin(), files.end());
    }
  }
  event::Stamped fresh;
  for (const auto& file : unstamped) {
    if (!state.kernel_files.stamps.contains(file) && is_readable(file)) {
      fresh.files.push_back(stamp_of(file));
    }
  }
  if (!fresh.files.empty()) {
    recorder.record(fresh);
  }
}

}  // namespace

const Config& trial_config(const State& state) {
  return state.evidence.configs.at(state.boot.trial.value().trial.config);
}

std::optional<event::Withdrawn> check_kernel_files(const State& state, ConfigId config, Recorder& recorder) {
  const Config& next = state.evidence.configs.at(config);
  if (const auto fault = broken_file(next.kernel)) {
    return event::Withdrawn{config, ConfigStatus::failed_to_boot, "it cannot boot: " + *fault};
  }
  if (const auto file = file_changed_since_use(state, next.kernel)) {
    if (const auto fault = cut_initrd(next.kernel)) {
      return event::Withdrawn{config, ConfigStatus::failed_to_boot, "it cannot boot: " + *fault, true};
    }
    return event::Withdrawn{config, ConfigStatus::mismatch, replaced(*file), true};
  }
  if (differs_from_start(next.kernel)) {
    return event::Withdrawn{config, ConfigStatus::mismatch, replaced(next.kernel.image)};
  }
  stamp_new_files(state, next, recorder);
  return std::nullopt;
}

std::optional<std::string> kernel_mismatch(const Machine& machine, const State& state) {
  const Kernel& kernel = trial_config(state).kernel;
  // An upgrade between arming and booting can keep the release's name.
  if (const auto file = file_changed_since_use(state, kernel); file || differs_from_start(kernel)) {
    return replaced(file.value_or(kernel.image));
  }
  return missing_modules(machine, state.spec.home, machine.release());
}

event::Verified read_back_trial(const Machine& machine, const State& state,
                                const std::string& work_directory) {
  // The facts are to be those under which the benchmarks will run.
  const Tuned tuned(machine, state.spec.measure.tuning);
  return {.facts = read_facts(machine, work_directory),
          .pti = read_pti(machine),
          .mismatch = setting_not_in_force(machine, trial_config(state)).value_or("")};
}

std::optional<std::string> setting_not_in_force(const Machine& machine, const Config& config) {
  const auto fault = flag_not_in_force(machine, config.flags);
  return fault ? fault : sysctls_not_in_force(machine, config.sysctls);
}

}  // namespace bootsift
