#include "run/real_host.hpp"

#include <algorithm>

#include "bench/session.hpp"
#include "bench/settle.hpp"
#include "bench/shell.hpp"
#include "boot/kernels.hpp"
#include "boot/reboot.hpp"
#include "kernel/pti.hpp"
#include "run/variables.hpp"
#include "system/error.hpp"
#include "system/signals.hpp"

namespace bootsift {
namespace {

/// A benchmark's name as a file name. The number keeps two apart that differ only in punctuation.
std::string folder_name(const std::string& name, std::size_t index) {
  std::string folder = name.substr(0, 60);
  std::ranges::replace_if(folder, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return fmt::format("{}-{}", index + 1, folder);
}

}  // namespace

RealHost::RealHost(const Machine& machine, Plan plan, fs::path run_directory, Observer& observer)
    : machine_(machine),
      plan_(std::move(plan)),
      directory_(std::move(run_directory)),
      observer_(observer),
      now_{machine.boot_id(), machine.release(), parse_words(machine.command_line())} {}

Now RealHost::look() {
  now_.time = wall_clock();
  return now_;
}

Loader& RealHost::loader() {
  if (!loader_) {
    loader_ = make_loader(machine_, plan_.boot, plan_.origin);
  }
  return *loader_;
}

std::optional<event::Withdrawn> RealHost::check_files(const State& state, std::size_t config) {
  check_for_stop();
  const Kernel& kernel = state.evidence.configs.at(config).kernel;
  if (const auto fault = broken_file(kernel)) {
    return event::Withdrawn{config, ConfigStatus::failed_to_boot, "it cannot boot: " + *fault};
  }
  if (fingerprint_of(kernel.image) != kernel.fingerprint) {
    return event::Withdrawn{
        config, ConfigStatus::mismatch,
        fmt::format("{} was replaced during the run, and is no longer the same kernel", kernel.image)};
  }
  return std::nullopt;
}

event::Verified RealHost::inspect(const State& /*state*/) {
  return {.facts = read_facts(machine_, plan_.origin.directory),
          .pti = pti_in_force(cpu_field(machine_.fact("/proc/cpuinfo").value_or(""), "flags"))};
}

event::Readied RealHost::ready(const State& state, Recorder& recorder) {
  // The [[config]] rows are the last of the run's first configs.
  const std::size_t row = state.boot.trial->trial.config + plan_.rows.size() - state.spec.configs.size();
  if (row < plan_.rows.size() && !plan_.rows[row].setup.empty()) {
    Command command = plan_command(plan_.origin, plan_.rows[row].setup, run_variables(state), 10min);
    command.leave_background = true;
    if (const Outcome outcome = run(command); !outcome.succeeded()) {
      return {"its `setup` " + outcome.describe()};
    }
  }
  if (!wait_for_quiet(machine_, state.spec.measure.settle)) {
    recorder.record(
        event::Warned{"in some boots the machine was still busy when `settle` ran out. Find what runs "
                      "after a boot, or raise [measure] settle"});
  }
  return {};
}

event::BenchmarkEnded RealHost::measure(const State& state, Recorder& recorder) {
  const std::size_t index = state.boot.open_benchmark.value();
  const Benchmark& benchmark = plan_.benchmarks.at(index);
  const std::string folder = folder_name(benchmark.name, index);
  const auto taken = state.boot.samples.find(index);
  const Session session{.origin = plan_.origin,
                        .variables = run_variables(state),
                        .logs = directory_ / "output" / fmt::format("boot-{}", state.reboots) / folder,
                        .scratch = directory_ / "scratch" / folder,
                        .needs_init = !state.initialised_benchmarks.contains(index),
                        .samples_taken = taken == state.boot.samples.end() ? 0 : taken->second,
                        .on_initialised = [&] { recorder.record(event::Initialised{}); },
                        .on_sample = [&](const auto& readings) { recorder.record_sample(readings); }};
  return {run_session(benchmark, session).value_or("")};
}

void RealHost::before_reboot(const State& /*state*/, Recorder& /*recorder*/) {
  if (plan_.boot.grace > 0ms) {
    observer_.say(fmt::format("rebooting in {}. To stop: bootsift abort", format_duration(plan_.boot.grace)));
  }
  sleep_for(plan_.boot.grace);
}

void RealHost::reboot() { request_reboot(machine_, plan_.boot, plan_.origin); }

}  // namespace bootsift
